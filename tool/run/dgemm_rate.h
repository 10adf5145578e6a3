// Runs a small MPI program, with the benchmark's own libraries and launcher, to learn what the ranks can do.
#pragma once

#include <set>

#include "tool/run/launch.h"

namespace tool {

struct DgemmProbe {
  /// The sum of the DGEMM rates of all the cores or GPUs in use.
  double gflops = 0;
  /// The names of the nodes on which the ranks really started.
  std::set<std::string> nodes;
};

/// It takes two seconds, or less if a problem of this order is soon solved. Throws StepFailed.
DgemmProbe run_dgemm_probe(BenchmarkBuild& build, const Placement& placement, std::int64_t order);

}  // namespace tool
