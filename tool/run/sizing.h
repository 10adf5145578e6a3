// Chooses the ranks, threads and problem that suit the hardware and its limits.
#pragma once

#include "hpl/core/memory_limit.h"
#include "rules/checks/hpl_dat.h"
#include "tool/run/dgemm_rate.h"

namespace tool {

/// The number of ranks that --ranks, --grid and --launcher ask for, or 0. Throws Error if they disagree.
int requested_ranks(const Arguments& arguments);
/// Whether the ranks may start on other nodes than the one that this process is on.
bool may_leave_this_node(const Arguments& arguments);

/// `ranks` is the number that an HPL.dat needs, or 0 if the choice is free.
Placement choose_placement(BenchmarkBuild& build, int ranks);

/// Throws Error if the ranks started on fewer nodes than the run was sized for.
void require_planned_nodes(const Placement& placement, const DgemmProbe& probe);

/// The most that a user's HPL.dat may ask for. `probe` is null until the ranks have been seen to start.
RunLimits limits_of(BenchmarkBuild& build, const Placement& placement, const hpl::MemoryLimit& memory,
                    const DgemmProbe* probe);

struct Workload {
  Problem problem;
  /// If the largest problem that fits is over too soon for --time, it is solved several times.
  int repeats = 1;
  /// Sentences that say where an option could not be met by the size of the problem.
  Strings remarks;
};

/// The problem of --n. Throws Error if it is known not to fit.
Workload size_as_given(BenchmarkBuild& build, const Placement& placement, const RunLimits& limits);
/// The largest problem within the share of memory that the run may fill.
Workload size_by_memory(BenchmarkBuild& build, const Placement& placement, const hpl::MemoryLimit& memory);

/// Shrinks or repeats the problem so that the run takes about `time`.
void fit_to_time(Workload& workload, std::chrono::seconds time, double dgemm_gflops);

}  // namespace tool
