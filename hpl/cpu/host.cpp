#include "hpl/cpu/host.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "hpl/core/file.h"

namespace hpl::host {
namespace {

/// What follows `key` and its separator on the first line of a file that starts with `key`; else empty.
std::string find_entry(const std::string& path, const std::string& key) {
  const std::string text = "\n" + read_file(path).value_or("") + "\n";
  const std::size_t line = text.find("\n" + key);
  if (line == std::string::npos) return {};
  const std::size_t value = text.find_first_not_of(" \t:", line + 1 + key.size());
  return text.substr(value, text.find('\n', value) - value);
}

std::size_t to_number(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

}  // namespace

std::string processor_name() {
  for (const char* key : {"model name", "cpu\t"}) {  // x86 and POWER; Arm gives no name.
    if (std::string name = find_entry("/proc/cpuinfo", key); !name.empty()) return name;
  }
  return "host processor";
}

int processor_count() { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); }

std::size_t available_bytes() {
  std::size_t bytes = to_number(find_entry("/proc/meminfo", "MemAvailable")) * 1024;
  // A batch system or container may set the limit on any ancestor of our group.
  const std::string root = "/sys/fs/cgroup";
  for (std::string group = root + find_entry("/proc/self/cgroup", "0::"); group.size() >= root.size();
       group.erase(group.rfind('/'))) {
    const std::size_t limit = to_number(read_file(group + "/memory.max").value_or(""));
    const std::size_t used = to_number(find_entry(group + "/memory.stat", "anon "));
    if (limit > 0) bytes = std::min(bytes, limit - std::min(limit, used));
  }
  return bytes;
}

}  // namespace hpl::host
