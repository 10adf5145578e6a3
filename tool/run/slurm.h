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
  int gpus = 0;              ///< On a node; 0 if the job has none, or if Slurm does not say.
};

/// The value of --gres for a step, which otherwise gets only the GPUs that the job asked for by number, even
/// with --exclusive. It is empty if Slurm is not known to manage the GPUs.
std::string gpu_request(const Arguments& arguments, const Placement& placement);

/// Whether srun can start the ranks of this MPI as one job. Open MPI needs Slurm's PMIx plugin for that.
bool srun_can_start(Machine& machine, const Family* mpi);

/// `mpi` is the family of the linked library, if that is known.
Strings srun_words(BenchmarkBuild& build, const Allocation& allocation, const Family* mpi,
                   const Placement& placement);
/// Adds the --mpi plugin that the library needs. A site's default is often `none`, under which every rank
/// runs alone.
void add_mpi_plugin(Machine& machine, const Family* mpi, Strings& srun);

}  // namespace tool
