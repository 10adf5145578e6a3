#include "hpl/cpu/host.h"

#include <sys/resource.h>
#include <unistd.h>

#include "hpl/core/file.h"

namespace hpl::host {

std::string name() {
  char text[256] = "";
  gethostname(text, sizeof text - 1);
  return text;
}

std::string processor_name() {
  for (const char* key : {"model name", "cpu\t"}) {  // x86 and POWER; Arm gives no name.
    if (std::string name = find_entry("/proc/cpuinfo", key); !name.empty()) return name;
  }
  return "host processor";
}

int processor_count() { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); }

std::size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

}  // namespace hpl::host
