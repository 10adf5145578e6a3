// Turns the tests of a run into the command's result.
#pragma once

#include "tool/run/dgemm_rate.h"

namespace tool {

/// Reports every test, and fails the result if any is below --min-gflops. If the output has a fault it throws
/// StepFailed, once the tests are in the result. `folder` holds the run's HPL.dat and log.
void report_run(BenchmarkBuild& build, const HplOutput& output, const DgemmProbe& probe,
                const std::string& folder);

}  // namespace tool
