#include "tool/run/smoke_run.h"

#include "tool/run/hpl_files.h"
#include "tool/run/launch.h"

namespace tool {
namespace {

Problem smoke_problem(bool emulated, bool through_shim, int ranks) {
  // FERMI's shim keeps small products on the CPU, and wants NB to be a multiple of 128 from 512 up.
  if (through_shim) return {8192, 512, 1, ranks};
  return emulated ? Problem{200, 32, 1, ranks} : Problem{1000, 128, 1, ranks};
}

}  // namespace

SmokeRun smoke_run(BenchmarkBuild& build, int most_ranks, const std::string& hostfile) {
  const BuildSettings& settings = build.arguments.build;
  const bool emulated = !runs_on_this_machine(build.replay().link()->target);
  // With --launcher the ranks may start on a node that has a GPU although this one has none.
  const bool elsewhere = !settings.launcher.empty() && settings.require_gpu;
  const bool on_gpu = build.uses_gpu() && !emulated && (build.machine.local_gpu_count() > 0 || elsewhere);
  const bool through_shim = build.uses_gpu() && !build.is_bundled_solver();
  SmokeRun run{.facts = {{"gpu_tested", on_gpu}, {"emulated", emulated}}, .gpu_tested = on_gpu};
  if (through_shim && !on_gpu) {
    run.outcome = {"built, not run: this benchmark needs a GPU and its driver, and this machine has none"};
    return run;
  }

  int ranks =
      std::min({kSmokeRunRanks, most_ranks, ranks_in_launcher(settings.launcher).value_or(most_ranks)});
  if (through_shim)
    ranks = std::clamp(build.machine.local_gpu_count(), 1, ranks);  // FERMI needs a GPU for each.
  const Problem problem = smoke_problem(emulated, through_shim, ranks);
  Strings program{build.candidate()};
  if (build.uses_gpu() && !on_gpu) program.emplace_back("--backend=cpu");
  const Launch launch(build, {.ranks = ranks, .bind_now = true, .hostfile = hostfile}, program);
  show_progress(sformat("smoke-running on {}", counted(static_cast<std::size_t>(ranks), "rank")), true);
  const std::string folder = build.folder().path() + "/smoke-run";
  const HplOutput output = launch.run_benchmark(folder, hpl_dat_for(problem), kSmokeRunTimeLimit, {});
  if (!output.fault.empty()) throw StepFailed("in the smoke run, " + output.fault, log_in(folder));

  const double residual = output.tests[0].residual.value();
  run.facts.push_back({"residual", residual});
  run.outcome = {sformat("smoke run PASSED{}: N = {} on {} x {}{}, residual {:.2g}, started by {}",
                         emulated ? " (emulated)" : "", problem.size, problem.p, problem.q,
                         on_gpu ? " on the GPU" : "", residual, launch.launcher())};
  if (build.uses_gpu() && !on_gpu)
    run.outcome.emplace_back("the GPU went untested: this machine has none, so the CPU back end ran");
  return run;
}

}  // namespace tool
