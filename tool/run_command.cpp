#include <ctime>
#include <filesystem>

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "tool/commands.h"
#include "tool/run/batch_script.h"
#include "tool/run/report.h"
#include "tool/run/sizing.h"
#include "tool/run/smoke_run.h"
#include "tool/run/users_dat.h"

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

void refuse_options_for_gpus(const BenchmarkBuild& build) {
  if (build.arguments.run.gpus_per_node > 0 && !build.uses_gpu())
    throw Error("--gpus-per-node was given, but this benchmark does not use a GPU");
  if (!build.arguments.run.emulates_fp64() || (build.uses_gpu() && build.is_bundled_solver())) return;
  throw Error("--fp64=emulated needs the bundled solver, built for a GPU");
}

void refuse_wrong_hardware(BenchmarkBuild& build) {
  if (!runs_on_this_machine(build.replay().link()->target))
    throw Error("this xhpl is for another processor, and an emulated rate means nothing; run it there");
  if (build.uses_gpu() && build.machine.local_gpu_count() == 0 && !may_leave_this_node(build.arguments)) {
    const bool hidden = build.machine.options.environment.has("CUDA_VISIBLE_DEVICES");
    throw Error(sformat("this benchmark computes on a GPU, and {}; run it on a GPU node, or give --sbatch",
                        hidden ? "CUDA_VISIBLE_DEVICES leaves it none" : "this machine has none"));
  }
  if (!build.uses_gpu() && build.arguments.build.require_gpu)
    throw Error("--require-gpu was given, but this benchmark does not use a GPU");
}

/// Each run gets a new folder, so that no result is ever overwritten.
std::string make_results_folder(const std::string& bin_folder) {
  const std::time_t now = std::time(nullptr);
  std::array<char, sizeof "yyyymmdd-hhmmss"> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", std::localtime(&now));
  // Jobs on different nodes, or in containers, may have the same process id in the same second.
  for (int number = getpid();; ++number) {
    std::string folder = sformat("{}/run-{}-{}", bin_folder, stamp.data(), number);
    if (std::filesystem::create_directory(folder)) return folder;
  }
}

class BenchmarkRun {
 public:
  BenchmarkRun(BenchmarkBuild& build, const hpl::MemoryLimit& memory)
      : build_(build), settings_(build.arguments.run), memory_(memory) {}

  void perform() {
    refuse_wrong_hardware(build_);
    build_.guard_stack();
    if (build_.is_sound()) plan();
    if (!build_.is_sound()) return;
    const Launch launch(build_, placement_, program());
    if (!settings_.dry_run) {
      update_program();
      adjust_to_probe();
    } else if (settings_.time.count() > 0) {
      workload_.remarks.emplace_back(
          "a dry run measures no rate, so this N is the most that --time may choose");
    }
    if (!build_.is_sound()) return;
    const std::string dat =
        users_dat_ ? users_dat_->text_to_run() : hpl_dat_for(workload_.problem, workload_.repeats);
    append(build_.result.outcome, workload_.remarks);
    append(build_.result.facts, {{"command", launch.words()}, {"hpl_dat", dat}});
    if (settings_.dry_run) {
      append(build_.result.outcome, split(dat + '\n' + shell_join(launch.words()), '\n'));
    } else {
      run_tests(launch, dat);
    }
  }

 private:
  /// Places the ranks, and sizes a problem or checks the user's, with what is known before anything starts.
  void plan() {
    if (!settings_.dat.empty()) users_dat_.emplace(settings_.dat);
    placement_ = choose_placement(build_, users_dat_ ? users_dat_->ranks() : 0);
    if (users_dat_) {
      users_dat_->check(build_, limits_of(build_, placement_, memory_, nullptr));
    } else if (settings_.size > 0) {
      workload_ = size_as_given(build_, placement_, limits_of(build_, placement_, memory_, nullptr));
    } else {
      workload_ = size_by_memory(build_, placement_, memory_);
    }
  }

  Strings program() {
    Strings words{build_.program()};
    if (settings_.emulates_fp64()) words.emplace_back("--fp64=emulated");
    return words;
  }

  void update_program() {
    build_.compile();
    if (build_.has_new_program()) smoke_run(build_, placement_.ranks, placement_.hostfile);
    build_.install();
  }

  /// Only the probe shows how fast the nodes are, and which of them the launcher really uses.
  void adjust_to_probe() {
    const bool timed = settings_.time.count() > 0;
    const std::int64_t order = timed        ? INT32_MAX
                               : users_dat_ ? users_dat_->largest_order()
                                            : workload_.problem.size;
    probe_ = run_dgemm_probe(build_, placement_, order);
    require_planned_nodes(placement_, probe_);
    if (users_dat_) users_dat_->check_memory(build_, limits_of(build_, placement_, memory_, &probe_));
    if (timed) fit_to_time(workload_, settings_.time, probe_.gflops);
  }

  void run_tests(const Launch& launch, const std::string& dat) {
    const std::string folder = make_results_folder(build_.folder().bin_folder());
    build_.folder().unlock();  // Another job may be waiting to run the same program on other nodes.
    show_progress("the log is " + log_in(folder));
    show_progress(shell_join(launch.words()));
    const HplOutput output = launch.run_benchmark(folder, dat, settings_.time_limit,
                                                  [](std::string_view text) { print(stderr, text); });
    report_run(build_, output, probe_, folder);
  }

  BenchmarkBuild& build_;
  const RunSettings& settings_;
  hpl::MemoryLimit memory_;
  Placement placement_;
  std::optional<UsersDat> users_dat_;
  Workload workload_;  ///< It is used only if there is no users_dat_.
  DgemmProbe probe_;
};

}  // namespace

int run_command(const Arguments& arguments) {
  // This is read first, because the libraries that the check maps would count against `ulimit -v`.
  const hpl::MemoryLimit memory = hpl::memory_limit();
  if (const TreeLayout& layout = layout_here(arguments); &layout != &kHplLayout)
    throw Error(sformat("run sizes and judges only HPL; for {}, use `hpl-doctor build`", layout.name));
  refuse_login_node(arguments);
  BenchmarkBuild build(arguments);
  if (build.is_sound()) refuse_options_for_gpus(build);
  if (build.is_sound() && arguments.run.sbatch) {
    print(stdout, batch_script(build));
    return kClean;
  }
  try {
    if (build.is_sound()) BenchmarkRun(build, memory).perform();
  } catch (const StepFailed& failure) {
    build.explain_failure(failure);
  }
  return conclude(arguments, build.result);
}

}  // namespace tool
