// How much memory Linux will let this process use. It needs only the C library, and hpl-doctor links it too.

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace hpl {

struct MemoryLimit {
  /// What each of `processes` on this node can allocate, if all of them run under these limits.
  std::uint64_t bytes_for_each_of(int processes) const {
    return std::min(shared_bytes / static_cast<std::uint64_t>(processes), process_bytes);
  }

  std::uint64_t installed_bytes = 0;
  /// What is free for the node's processes together, without swapping and within our control groups.
  std::uint64_t shared_bytes = 0;
  /// What `ulimit -v` and `ulimit -d` leave to this one process. It is close to 2^64 if neither is set.
  std::uint64_t process_bytes = 0;
};

/// `root` is the folder that holds proc/ and sys/.
MemoryLimit memory_limit(const std::string& root = "");

/// The folders of our control group and of its ancestors, any of which may set a limit. They come from both
/// version 2 and version 1's hierarchy for `controller`, and need not exist.
std::vector<std::string> cgroup_folders(const std::string& controller, const std::string& root = "");

}  // namespace hpl
