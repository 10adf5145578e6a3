// What this process may use of this machine, after affinity masks and cgroup limits.
#pragma once

namespace linkcheck {

int usable_processors();
/// Counts each core once, since its second hardware thread does not help DGEMM.
int usable_cores();
/// Counts the NUMA nodes that have usable cores.
int memory_domains();

}  // namespace linkcheck
