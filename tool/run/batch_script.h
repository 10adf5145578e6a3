#pragma once

#include "tool/builder/benchmark_build.h"

namespace tool {

/// A Slurm script that repeats this command inside an allocation, so that the run is sized on a compute node.
std::string batch_script(BenchmarkBuild& build);

}  // namespace tool
