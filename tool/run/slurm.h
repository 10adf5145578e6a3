// What a Slurm allocation holds, and how to start ranks in it with srun.
#pragma once

#include <cstdint>
#include <optional>

#include "linkcheck/machine/machine.h"
#include "tool/run/launch.h"

namespace tool {

/// The shell of `salloc` is not confined to its allocation, so this process's own limits may be far wider.
struct Allocation {
  /// Returns nothing outside an allocation.
  static std::optional<Allocation> of(const Environment& environment);

  int nodes = 1;
  int processors = 0;        ///< On the node that has the fewest; 0 if unknown.
  std::uint64_t memory = 0;  ///< In bytes on a node; 0 if not limited.
};

/// `mpi` is the family of the linked library, if that is known.
Strings srun_words(Machine& machine, const Allocation& allocation, const Family* mpi,
                   const Placement& placement);
/// Adds the --mpi plugin that the library needs. A site's default is often `none`, under which every rank
/// runs alone.
void add_mpi_plugin(Machine& machine, const Family* mpi, Strings& srun);

}  // namespace tool
