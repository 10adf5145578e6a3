#include "linkcheck/support/error.h"
#include "tool/commands.h"
#include "tool/run/suite_smoke_run.h"

namespace tool {
namespace {

void try_candidate(BenchmarkBuild& build) {
  SmokeRun run = &build.layout() == &kHplLayout ? smoke_run(build) : suite_smoke_run(build);
  append(build.result.outcome, std::move(run.outcome));
  append(build.result.facts, std::move(run.facts));
  if (build.arguments.build.require_gpu && !run.gpu_tested)
    build.result.failure = "--require-gpu was given, and the GPU went untested, so nothing was installed";
}

void build_benchmark(BenchmarkBuild& build) {
  build.guard_stack();
  if (!build.is_sound()) return;
  build.compile();
  if (build.arguments.build.smoke_run) try_candidate(build);
  if (build.is_sound()) build.install();
}

}  // namespace

int build_command(const Arguments& arguments) {
  if (arguments.build.require_gpu && !arguments.build.smoke_run)
    throw Error("--require-gpu needs the smoke run, which --no-run skips");
  BenchmarkBuild build(arguments);
  try {
    if (build.is_sound()) build_benchmark(build);
  } catch (const StepFailed& failure) {
    build.explain_failure(failure);
  }
  show_progress({});
  return conclude(arguments, build.result);
}

}  // namespace tool
