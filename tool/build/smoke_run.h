#pragma once

#include "tool/build/benchmark_build.h"

namespace tool {

/// Solves one small system on two ranks, and adds the verdict to the build's result. Throws StepFailed.
void smoke_run(BenchmarkBuild& build);

}  // namespace tool
