#include "tool/build/smoke_run.h"

#include "tool/run/hpl_files.h"
#include "tool/run/launch.h"

namespace tool {
namespace {

constexpr std::chrono::seconds kTimeLimit{300};
constexpr int kRanks = 2;

Problem smoke_problem(bool emulated, bool through_shim, int ranks) {
  // FERMI's shim keeps small products on the CPU, and wants NB to be a multiple of 128 from 512 up.
  if (through_shim) return {8192, 512, 1, ranks};
  return emulated ? Problem{200, 32, 1, ranks} : Problem{1000, 128, 1, ranks};
}

}  // namespace

void smoke_run(BenchmarkBuild& build) {
  Result& result = build.result;
  const bool emulated = !runs_on_this_machine(build.replay().link()->target);
  // With --launcher the ranks may start on a node that has a GPU although this one has none.
  const bool elsewhere = !build.arguments.build.launcher.empty() && build.arguments.build.require_gpu;
  const bool on_gpu = build.uses_gpu() && !emulated && (build.machine.local_gpu_count() > 0 || elsewhere);
  const bool through_shim = build.uses_gpu() && build.replay().tree() != nullptr;
  result.facts.push_back({"gpu_tested", on_gpu});
  result.facts.push_back({"emulated", emulated});

  if (through_shim && !on_gpu) {
    result.outcome.emplace_back(
        "built, not run: this benchmark needs a GPU and its driver, and this machine has none");
  } else {
    // FERMI takes one GPU for each rank.
    const int ranks = through_shim ? std::clamp(build.machine.local_gpu_count(), 1, kRanks) : kRanks;
    const Problem problem = smoke_problem(emulated, through_shim, ranks);
    Strings program{build.program()};
    if (build.uses_gpu() && !on_gpu) program.emplace_back("--backend=cpu");
    const Launch launch(build, {.ranks = ranks, .bind_now = true}, program);
    show_progress(sformat("smoke-running on {}", counted(static_cast<std::size_t>(ranks), "rank")), true);
    const HplOutput output =
        launch.run_benchmark(build.workshop().folder() + "/smoke-run", hpl_dat_for(problem), kTimeLimit, {});
    result.outcome.push_back(
        sformat("smoke run PASSED{}: N = {} on {} x {}{}, residual {:.2g}, started by {}",
                emulated ? " (emulated)" : "", problem.size, problem.p, problem.q,
                on_gpu ? " on the GPU" : "", output.results[0].residual, launch.launcher()));
    result.facts.push_back({"residual", output.results[0].residual});
    if (build.uses_gpu() && !on_gpu)
      result.outcome.emplace_back("the GPU went untested: this machine has none, so the CPU back end ran");
  }
  if (build.arguments.build.require_gpu && !on_gpu)
    result.failure = "--require-gpu was given, and the GPU went untested";
}

}  // namespace tool
