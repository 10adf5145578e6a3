#include <ctime>

#include "hpl/dat/hpl_dat.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "rules/checks/hpl_dat.h"
#include "tool/commands.h"
#include "tool/run/batch_script.h"
#include "tool/run/dgemm_rate.h"
#include "tool/run/hardware.h"
#include "tool/run/sizing.h"

namespace tool {
namespace {

void refuse_login_node(const Arguments& arguments) {
  const Environment& environment = arguments.options.environment;
  const RunSettings& run = arguments.run;
  const bool allocated =
      environment.has("SLURM_JOB_ID") || environment.has("PBS_JOBID") || environment.has("LSB_JOBID");
  const bool scheduler = find_program("sbatch", environment) || find_program("qsub", environment) ||
                         find_program("bsub", environment);
  if (!scheduler || allocated || run.here || run.dry_run || run.sbatch || !run.hostfile.empty() ||
      !arguments.build.launcher.empty()) {
    return;
  }
  throw Error(
      "this host has a scheduler and this shell is in no allocation, so it may be a login node; give "
      "--sbatch for a batch script, or --here to fill its memory anyway");
}

/// The user's HPL.dat, printing to standard output, where we read the result; and the ranks that it needs.
std::pair<std::string, int> read_users_dat(BenchmarkBuild& build) {
  const RunSettings& run = build.arguments.run;
  const std::string text = read_file(run.dat);
  Report report = check_hpl_dat(run.dat, text, {run.ranks, installed_memory(), run.nodes});
  // What netlib would misread matters only to netlib, and then it is fatal.
  const hpl::DatReading reading = hpl::read_dat(text);
  const bool misread = build.replay().tree() != nullptr && !reading.netlib_misreads.empty();
  merge(build.result.report, std::move(report));
  excuse(build.arguments, build.result);
  if (!reading.dat || misread || build.result.exit_status(Severity::Error) == kFaultsFound) {
    build.result.failure = run.dat + " cannot be run";
    return {};
  }
  int ranks = 1;
  for (const hpl::GridShape& grid : reading.dat->grids) ranks = std::max(ranks, grid.p * grid.q);
  const auto device = static_cast<std::size_t>(reading.device_word.data() - text.data());
  return {std::string(text).replace(device, reading.device_word.size(), std::to_string(hpl::kStandardOutput)),
          ranks};
}

std::int64_t largest_order_in(const std::string& dat) {
  return std::ranges::max(hpl::read_dat(dat).dat.value().sizes);
}

/// A new folder for each run, so that no result is ever overwritten.
std::string results_folder(BenchmarkBuild& build) {
  const std::time_t now = std::time(nullptr);
  std::array<char, sizeof "yyyymmdd-hhmmss"> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", std::localtime(&now));
  return sformat("{}/run-{}-{}", build.workshop().bin_folder(), stamp.data(), getpid());
}

void report_rate(BenchmarkBuild& build, const HplOutput& output, double dgemm_gflops,
                 const std::string& folder) {
  const TestResult& best =
      *std::max_element(output.results.begin(), output.results.end(),
                        [](const TestResult& a, const TestResult& b) { return a.gflops < b.gflops; });
  const Problem& problem = best.problem;
  Result& result = build.result;
  result.outcome.push_back(
      sformat("PASSED: N = {}, NB = {}, {} x {}, {:.2f} s, residual {:.2g}; input and output are in {}",
              problem.size, problem.block_size, problem.p, problem.q, best.seconds, best.residual, folder));
  result.outcome.push_back(sformat("{:.1f} Gflop/s, {:.0f}% of the {:.1f} that DGEMM reaches here",
                                   best.gflops, 100 * best.gflops / dgemm_gflops, dgemm_gflops));
  if (build.arguments.run.emulates_fp64()) {
    result.outcome.emplace_back(
        best.emulated_fp64
            ? "FP64 was EMULATED, so this result is not valid for the TOP500"
            : "FP64 stayed native: N is too small to gain from emulation, or leaves no room for it");
  }
  append(result.facts, {{"n", problem.size},
                        {"nb", std::int64_t{problem.block_size}},
                        {"p", std::int64_t{problem.p}},
                        {"q", std::int64_t{problem.q}},
                        {"seconds", best.seconds},
                        {"gflops", best.gflops},
                        {"residual", best.residual},
                        {"fp64", std::string(best.emulated_fp64 ? "emulated" : "native")},
                        {"dgemm_gflops", dgemm_gflops},
                        {"log", folder + "/xhpl.log"}});
  if (best.gflops < build.arguments.run.min_gflops) {
    result.failure =
        sformat("{:.1f} Gflop/s is below --min-gflops {}", best.gflops, build.arguments.run.min_gflops);
  }
}

void refuse_impossible_emulation(BenchmarkBuild& build) {
  if (!build.arguments.run.emulates_fp64() || (build.uses_gpu() && build.replay().tree() == nullptr)) return;
  throw Error("--fp64=emulated needs the bundled solver, built for a GPU");
}

void run_benchmark(BenchmarkBuild& build) {
  const RunSettings& run = build.arguments.run;
  const bool on_gpu = build.uses_gpu();
  if (!runs_on_this_machine(build.replay().link()->target))
    throw Error("this xhpl is for another processor, and an emulated rate means nothing; run it there");
  if ((on_gpu || build.arguments.build.require_gpu) && (!on_gpu || build.machine.local_gpu_count() == 0)) {
    throw Error(on_gpu ? "this benchmark computes on a GPU, and this machine has none; run it on a GPU node, "
                         "or give --sbatch"
                       : "--require-gpu was given, but this benchmark does not use a GPU");
  }
  auto [dat, ranks] = run.dat.empty() ? std::pair<std::string, int>() : read_users_dat(build);
  if (!build.is_sound()) return;

  const Placement placement = choose_placement(build, on_gpu, ranks);
  Strings program{build.program()};
  if (run.emulates_fp64()) program.emplace_back("--fp64=emulated");
  const Launch launch(build, placement, program);
  if (!run.dry_run) build.make();
  double dgemm_gflops = run.time.empty() ? 0 : measure_dgemm_rate(build, placement, on_gpu);
  if (dat.empty()) dat = hpl_dat_for(choose_problem(build, placement, on_gpu, dgemm_gflops));
  append(build.result.facts, {{"command", launch.words()}, {"hpl_dat", dat}});
  if (run.dry_run) {
    append(build.result.outcome, split(dat + '\n' + shell_join(launch.words()), '\n'));
    return;
  }
  if (run.time.empty()) dgemm_gflops = measure_dgemm_rate(build, placement, on_gpu, largest_order_in(dat));
  show_progress(shell_join(launch.words()));
  const std::string folder = results_folder(build);
  build.workshop().unlock();  // Another job may be waiting to run the same program on other nodes.
  const HplOutput output = launch.run_benchmark(folder, dat, parse_duration(run.time_limit, "--time-limit"),
                                                [](std::string_view text) { print(stderr, text); });
  report_rate(build, output, dgemm_gflops, folder);
}

}  // namespace

int run_command(const Arguments& arguments) {
  parse_share(arguments.run.memory);
  parse_duration(arguments.run.time, "--time");
  parse_duration(arguments.run.time_limit, "--time-limit");
  refuse_login_node(arguments);
  BenchmarkBuild build(arguments);
  if (build.is_sound()) refuse_impossible_emulation(build);
  if (build.is_sound() && arguments.run.sbatch) {
    print(stdout, batch_script(build));
    return kClean;
  }
  try {
    if (build.is_sound()) run_benchmark(build);
  } catch (const StepFailed& failure) {
    build.explain_failure(failure);
  }
  return conclude(arguments, build.result);
}

}  // namespace tool
