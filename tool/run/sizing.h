// The ranks, threads and problem that suit the hardware.
#pragma once

#include <chrono>

#include "tool/run/launch.h"

namespace tool {

/// `ranks` is what an HPL.dat needs, or 0.
Placement choose_placement(BenchmarkBuild& build, bool on_gpu, int ranks);

/// `dgemm_gflops` is needed only for --time.
Problem choose_problem(BenchmarkBuild& build, const Placement& placement, bool on_gpu, double dgemm_gflops);

/// "90s", "10m", "2h"; a bare number is seconds, and empty is zero. Throws Error.
std::chrono::seconds parse_duration(const std::string& text, std::string_view option);
/// "80%" as 0.8; empty is zero. Throws Error.
double parse_share(const std::string& text);

}  // namespace tool
