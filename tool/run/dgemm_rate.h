#pragma once

#include "tool/run/launch.h"

namespace tool {

/// The sum of all ranks' DGEMM rates in Gflop/s, with the benchmark's own libraries and placement.
/// Throws StepFailed.
double measure_dgemm_rate(BenchmarkBuild& build, const Placement& placement, bool on_gpu);

}  // namespace tool
