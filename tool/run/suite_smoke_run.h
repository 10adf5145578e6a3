// The smoke runs of HPCC and HPCG, each judged by the verdict in its own result file.
#pragma once

#include "tool/run/smoke_run.h"

namespace tool {

/// Throws StepFailed.
SmokeRun suite_smoke_run(BenchmarkBuild& build);

}  // namespace tool
