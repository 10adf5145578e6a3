#include "hpl/cpu/host.h"

#include <unistd.h>

#include "hpl/core/file.h"

namespace hpl::host {

std::string processor_name() {
  for (const char* key : {"model name", "cpu\t"}) {  // x86 and POWER; Arm gives no name.
    if (std::string name = find_entry("/proc/cpuinfo", key); !name.empty()) return name;
  }
  return "host processor";
}

int processor_count() { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); }

}  // namespace hpl::host
