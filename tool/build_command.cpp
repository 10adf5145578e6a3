#include "linkcheck/support/error.h"
#include "tool/build/smoke_run.h"
#include "tool/commands.h"

namespace tool {

int build_command(const Arguments& arguments) {
  if (arguments.build.require_gpu && !arguments.build.smoke_run)
    throw Error("--require-gpu needs the smoke run, which --no-run skips");
  BenchmarkBuild build(arguments);
  if (!build.is_sound()) return conclude(arguments, build.result);
  try {
    build.make();
    if (arguments.build.smoke_run) smoke_run(build);
  } catch (const StepFailed& failure) {
    build.explain_failure(failure);
  }
  show_progress({});
  return conclude(arguments, build.result);
}

}  // namespace tool
