#pragma once

#include "tool/run/launch.h"

namespace tool {

/// The sum of the DGEMM rates in Gflop/s of all the cores or GPUs in use, with the benchmark's own libraries.
/// It takes two seconds, or less for a problem of an order that is soon solved. Throws StepFailed.
double measure_dgemm_rate(BenchmarkBuild& build, const Placement& placement, bool on_gpu,
                          std::int64_t order = INT32_MAX);

}  // namespace tool
