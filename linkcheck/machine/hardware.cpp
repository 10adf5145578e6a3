#include "linkcheck/machine/hardware.h"

#include <sched.h>
#include <unistd.h>

#include <set>

#include "hpl/core/memory_limit.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

std::string system_file(const std::string& path) {
  return access(path.c_str(), R_OK) == 0 ? read_file(path) : "";
}

std::vector<int> allowed_processors() {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> processors;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &set)) processors.push_back(processor);
  }
  return processors;
}

int within_quota(std::size_t count) {
  auto limit = static_cast<long>(count);
  for (const std::string& folder : hpl::cgroup_folders("cpu")) {
    const Strings words =
        split_blanks(system_file(folder + "/cpu.max") + system_file(folder + "/cpu.cfs_quota_us") +
                     system_file(folder + "/cpu.cfs_period_us"));
    if (words.size() == 2 && leading_number(words[0]) > 0)
      limit = std::min(limit, leading_number(words[0]) / leading_number(words[1]));
  }
  return static_cast<int>(std::max(limit, 1L));
}

}  // namespace

int usable_processors() { return within_quota(allowed_processors().size()); }

int usable_cores() {
  std::set<std::string> cores;
  for (const int processor : allowed_processors()) {
    const std::string siblings =
        system_file(sformat("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", processor));
    cores.insert(siblings.empty() ? std::to_string(processor) : siblings);
  }
  return within_quota(cores.size());
}

int memory_domains() {
  std::set<std::string> domains;
  for (const int processor : allowed_processors()) {
    for (const std::string& path :
         match_pattern(sformat("/sys/devices/system/cpu/cpu{}/node*", processor), "/")) {
      domains.insert(base_name(path));
    }
  }
  return std::max(static_cast<int>(domains.size()), 1);
}

}  // namespace linkcheck
