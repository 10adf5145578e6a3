#include "hpl/core/memory_limit.h"

#include <sys/resource.h>

#include <cstdlib>
#include <sstream>
#include <utility>

#include "hpl/core/file.h"

namespace hpl {
namespace {

/// 0 if there is no such entry, or if it is a word such as "max".
std::uint64_t read_number(const std::string& path, const std::string& key = "") {
  return std::strtoull(find_entry(path, key).c_str(), nullptr, 10);
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) { return limit - std::min(limit, used); }

}  // namespace

std::vector<std::string> cgroup_folders(const std::string& controller, const std::string& root) {
  std::vector<std::string> folders;
  std::istringstream lines(read_file(root + "/proc/self/cgroup").value_or(""));
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    const std::string mount = root + "/sys/fs/cgroup" + (is_version_2 ? "" : "/" + controllers);
    for (; path.size() > 1 && path[0] == '/'; path.erase(path.rfind('/'))) folders.push_back(mount + path);
    folders.push_back(mount);
  }
  return folders;
}

MemoryLimit memory_limit(const std::string& root) {
  constexpr std::uint64_t kKibibyte = 1024;
  MemoryLimit limit;
  limit.installed_bytes = read_number(root + "/proc/meminfo", "MemTotal:") * kKibibyte;
  limit.shared_bytes = read_number(root + "/proc/meminfo", "MemAvailable:") * kKibibyte;
  for (const std::string& folder : cgroup_folders("memory", root)) {
    // Cached files count against a group as well, but the kernel drops them to make room.
    const auto usage = [&](const char* key) { return read_number(folder + "/memory.stat", key); };
    const std::uint64_t used =
        std::max(usage("anon ") + usage("shmem "), usage("total_rss ") + usage("total_shmem "));
    for (const char* file : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
      if (const std::uint64_t most = read_number(folder + file); most > 0) {
        limit.shared_bytes = std::min(limit.shared_bytes, left_of(most, used));
      }
    }
  }

  limit.process_bytes = RLIM_INFINITY;
  for (const auto& [resource, usage] : {std::pair{RLIMIT_AS, "VmSize:"}, std::pair{RLIMIT_DATA, "VmData:"}}) {
    rlimit most{};
    getrlimit(resource, &most);
    const std::uint64_t used = read_number(root + "/proc/self/status", usage) * kKibibyte;
    limit.process_bytes = std::min(limit.process_bytes, left_of(most.rlim_cur, used));
  }
  return limit;
}

}  // namespace hpl
