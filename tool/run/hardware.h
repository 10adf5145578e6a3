// What this process may use of this machine, after affinity masks and cgroup limits.
#pragma once

#include <cstdint>

#include "rules/machine.h"

namespace tool {

int usable_processors();
/// Without the second threads of each core, which do not help DGEMM.
int usable_cores();
/// Memory domains that have usable cores.
int memory_domains();

std::uint64_t installed_memory();
std::uint64_t free_memory();
/// Of the GPU that has the least.
std::uint64_t free_gpu_memory(rules::Machine& machine);

}  // namespace tool
