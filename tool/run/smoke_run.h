// The smoke run, which solves one small system to show that a new xhpl works.
#pragma once

#include "tool/builder/benchmark_build.h"

namespace tool {

constexpr int kSmokeRunRanks = 2;
constexpr std::chrono::seconds kSmokeRunTimeLimit{300};

struct SmokeRun {
  Strings outcome;
  std::vector<Fact> facts;
  bool gpu_tested = false;
};

/// Runs the build's candidate on at most `most_ranks` ranks, on the first host of `hostfile` if that is
/// given. A program that cannot work without a GPU is not run where there is none. Throws StepFailed.
SmokeRun smoke_run(BenchmarkBuild& build, int most_ranks = kSmokeRunRanks, const std::string& hostfile = {});

}  // namespace tool
