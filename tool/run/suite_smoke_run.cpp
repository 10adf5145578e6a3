#include "tool/run/suite_smoke_run.h"

#include <filesystem>

#include "tool/run/hpl_files.h"
#include "tool/run/launch.h"

namespace tool {
namespace {

struct Trial {
  Strings options;
  std::string input_name;
  std::string input;
  std::string results;  ///< A pattern for the file that holds the verdict.
  std::string verdict;  ///< The text with which that file says that all went well.
};

Trial trial_for(const TreeLayout& layout, int ranks) {
  // hpccinf.txt is an HPL.dat and then, after a line that is skipped, more sizes for PTRANS.
  if (&layout == &kHpccLayout)
    return {{},
            "hpccinf.txt",
            hpl_dat_for({256, 32, 1, ranks}) + "#\n0\n0\n0\n0\n",
            "hpccoutf.txt",
            "\nSuccess=1\n"};
  // With a time of 0, HPCG does its checks and one set of iterations.
  return {{"--rt=0"}, "hpcg.dat", "smoke run\n\n16 16 16\n0\n", "HPCG-Benchmark*", "HPCG result is VALID"};
}

bool calls_mpi(Replay& replay) { return replay.link()->provider_of("MPI_Init") != nullptr; }

}  // namespace

SmokeRun suite_smoke_run(BenchmarkBuild& build) {
  const TreeLayout& layout = build.layout();
  const bool emulated = !runs_on_this_machine(build.replay().link()->target);
  SmokeRun smoke{.facts = {{"gpu_tested", false}, {"emulated", emulated}}};
  const bool is_serial = !calls_mpi(build.replay());
  if (build.uses_gpu() || (emulated && is_serial)) {
    smoke.outcome = {sformat("built, not run: there is no smoke run for this build of {}", layout.name)};
    return smoke;
  }
  const int ranks =
      is_serial ? 1 : ranks_in_launcher(build.arguments.build.launcher).value_or(kSmokeRunRanks);
  const Trial trial = trial_for(layout, ranks);
  // An earlier result must not pass for this one's.
  discard(build.folder().path(), "smoke-run");
  const std::string folder = build.folder().path() + "/smoke-run";
  std::filesystem::create_directories(folder);
  write_file(join_path(folder, trial.input_name), trial.input);

  Strings program{build.candidate()};
  append(program, trial.options);
  show_progress(sformat("smoke-running on {}", counted(static_cast<std::size_t>(ranks), "rank")), true);
  const Outcome outcome =
      is_serial
          ? run({program, folder, build.machine.options.environment, kSmokeRunTimeLimit})
          : Launch(build, {.ranks = ranks, .bind_now = true}, program).start(folder, kSmokeRunTimeLimit, {});
  std::string results;
  for (const std::string& name : match_pattern(trial.results, folder))
    results += read_file(join_path(folder, name));
  write_file(log_in(folder), outcome.output + outcome.errors + results);

  if (outcome.timed_out || outcome.status != 0 || !results.contains(trial.verdict)) {
    const std::string why = outcome.timed_out ? sformat("did not finish in {} s", kSmokeRunTimeLimit.count())
                            : outcome.status != 0 ? sformat("ended with status {}", outcome.status)
                                                  : sformat("did not report `{}`", trim(trial.verdict));
    throw StepFailed(sformat("in the smoke run, {} {}", layout.program, why), log_in(folder));
  }
  smoke.outcome = {sformat("smoke run PASSED{}: on {}, {} reports `{}`", emulated ? " (emulated)" : "",
                           counted(static_cast<std::size_t>(ranks), "rank"), layout.program,
                           trim(trial.verdict))};
  return smoke;
}

}  // namespace tool
