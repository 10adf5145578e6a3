#include "tool/run/launch.h"

#include <filesystem>

#include "hpl/core/file.h"
#include "linkcheck/machine/mpi_install.h"
#include "linkcheck/replay/loadable_copies.h"
#include "linkcheck/replay/mpi_in_use.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "tool/files/user_files.h"
#include "tool/run/slurm.h"

namespace tool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRankCountOptions = "-n -n[0-9]* -np --np --ntasks --ntasks=*";

Strings open_mpi_words(const std::string& launcher, const Placement& placement) {
  Strings words{launcher, "-n", std::to_string(placement.ranks)};
  if (geteuid() == 0) words.emplace_back("--allow-run-as-root");
  if (!placement.hostfile.empty()) append(words, {"--hostfile", placement.hostfile});
  if (placement.bind_to_cores) {
    append(words, {"--map-by", sformat("ppr:{}:node:PE={}", placement.ranks_on_node(), placement.threads),
                   "--bind-to", "core"});
  } else {
    append(words, {"--map-by", sformat("ppr:{}:node:OVERSUBSCRIBE", placement.ranks_on_node()), "--bind-to",
                   "none"});
  }
  return words;
}

Strings hydra_words(const std::string& launcher, const Placement& placement) {
  Strings words{launcher, "-n", std::to_string(placement.ranks)};
  if (!placement.hostfile.empty())
    append(words, {"-f", placement.hostfile, "-ppn", std::to_string(placement.ranks_on_node())});
  if (placement.bind_to_cores) append(words, {"-bind-to", sformat("core:{}", placement.threads)});
  return words;
}

Strings pals_words(const std::string& launcher, const Placement& placement) {
  // Without a depth, PALS binds all the threads of a rank to one core.
  Strings words{launcher,
                "-n",
                std::to_string(placement.ranks),
                "--ppn",
                std::to_string(placement.ranks_on_node()),
                "--depth",
                std::to_string(placement.threads),
                "--cpu-bind",
                "depth"};
  if (!placement.hostfile.empty()) append(words, {"--hostfile", placement.hostfile});
  return words;
}

/// Adds the options that the user's launcher command leaves out, where their defaults would be wrong.
Strings complete_users_launcher(Strings words, BenchmarkBuild& build, const Family* family,
                                const Placement& placement) {
  const auto gives = [&](std::string_view options) {
    return std::ranges::any_of(words, [&](const std::string& word) { return matches_any(options, word); });
  };
  if (!gives(kRankCountOptions)) append(words, {"-n", std::to_string(placement.ranks)});
  if (base_name(words[0]) != "srun") return words;
  if (!gives("-c -c[0-9]* --cpus-per-*")) words.push_back(sformat("--cpus-per-task={}", placement.threads));
  if (!gives("--mpi --mpi=*")) add_mpi_plugin(build.machine, family, words);
  if (placement.nodes > 1 && !gives("-N -N[0-9]* --nodes --nodes=* --ntasks-per-*"))
    words.push_back(sformat("--nodes={}", placement.nodes));
  if (const std::string gpus = gpu_request(build.arguments, placement);
      !gpus.empty() && !gives("-G* --gpus* --gres --gres=*"))
    words.push_back("--gres=" + gpus);
  return words;
}

Strings launcher_words(BenchmarkBuild& build, const Placement& placement, bool emulated) {
  const Environment& environment = build.machine.options.environment;
  const std::vector<MpiLibrary> libraries = mpi_libraries(build.replay());
  const Family* family = libraries.empty() ? nullptr : libraries[0].family;
  if (Strings words = split_quoted(build.arguments.build.launcher); !words.empty())
    return complete_users_launcher(std::move(words), build, family, placement);
  if (const std::optional<Allocation> allocation = Allocation::of(environment);
      allocation && !emulated && placement.hostfile.empty() && srun_can_start(build.machine, family)) {
    return srun_words(build, *allocation, family, placement);
  }

  // The right launcher most likely lies beside the compiler wrapper. Ranks under qemu are started by this
  // machine's launcher too.
  const std::string& wrapper = build.replay().build().probe()->driver.wrapper;
  const std::vector<Launcher> launchers = find_launchers(build.machine.files(), environment,
                                                         !wrapper.empty()                ? wrapper
                                                         : emulated || libraries.empty() ? ""
                                                                                         : libraries[0].path);
  const Launcher* launcher = find_first(
      launchers, [&](const Launcher& candidate) { return candidate.family == family || family == nullptr; });
  if (launcher == nullptr)
    launcher = find_first(launchers, [](const Launcher& candidate) { return candidate.family == nullptr; });
  if (launcher == nullptr) {
    throw Error(sformat(
        "xhpl cannot be started, since no launcher{} is installed here; install one, give --launcher, or "
        "build with --no-run",
        family != nullptr ? sformat(" of {}", family->name) : ""));
  }
  if (launcher->family == nullptr) return {launcher->path, "-n", std::to_string(placement.ranks)};
  if (is_pals(launcher->path)) return pals_words(launcher->path, placement);
  return launcher->family->id == "openmpi" ? open_mpi_words(launcher->path, placement)
                                           : hydra_words(launcher->path, placement);
}

/// The sysroot's absolute links mean nothing to qemu, so it is given the files that the replay found.
Strings emulator_words(BenchmarkBuild& build) {
  Replay& replay = build.replay();
  const Processor* processor = processor_of(replay.link()->target);
  const std::string qemu = sformat("qemu-{}", processor != nullptr ? processor->name : "");
  const Environment& environment = build.machine.options.environment;
  const std::optional<std::string> emulator =
      find_program(qemu, environment) ? qemu : find_program(qemu + "-static", environment);
  if (!emulator || replay.load() == nullptr) {
    throw Error(sformat(
        "the smoke run needs {} (package qemu-user) and --sysroot; give --no-run to install xhpl without it",
        qemu));
  }
  const std::string sysroot = replay.sysroot();
  const std::string libraries = build.folder().path() + "/hpl-doctor-emulated-libraries";
  discard(build.folder().path(), base_name(libraries));
  fs::create_directories(libraries);
  for (const LoadedObject& object : replay.load()->objects) {
    if (object.file != nullptr)
      fs::create_symlink(sysroot + object.file->real_path, join_path(libraries, base_name(object.name)));
  }
  const std::string& interpreter = replay.link()->output->dynamic.interpreter;
  if (interpreter.empty()) return {*emulator};
  return {*emulator,        "-L",
          sysroot,          sysroot + replay.loader().files().root().resolve(interpreter).path,
          "--library-path", libraries};
}

/// By default MVAPICH binds each rank to one core, where all its threads would then run.
Strings settings_for_threads(Replay& replay) {
  Strings settings;
  for (const MpiLibrary& library : mpi_libraries(replay)) {
    for (const char* name : {"MV2_ENABLE_AFFINITY", "MVP_ENABLE_AFFINITY"}) {
      if (!replay.options().environment.has(name) &&
          find_text(replay.files().open(library.path).bytes, name) != std::string_view::npos) {
        add_once(settings, sformat("{}=0", name));
      }
    }
  }
  return settings;
}

/// With --no-rpath the libraries are found through the environment.
std::string library_path(Replay& replay) {
  Strings folders = replay.options().environment.folders("LD_LIBRARY_PATH");
  for (const LibrarySearch& search : replay.load()->missing) {
    for (const std::string& copy : loadable_copies(replay, search.name)) add_once(folders, folder_of(copy));
  }
  return join(folders, ":");
}

}  // namespace

std::optional<int> ranks_in_launcher(const std::string& launcher) {
  const Strings words = split_quoted(launcher);
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!matches_any(kRankCountOptions, words[at])) continue;
    // The count is the end of this word, or else the next word.
    const std::size_t digit = words[at].find_first_of("0123456789");
    const long count = digit != std::string::npos ? leading_number(words[at].substr(digit))
                       : at + 1 < words.size()    ? leading_number(words[at + 1])
                                                  : 0;
    if (count > 0) return static_cast<int>(count);
  }
  return std::nullopt;
}

std::string log_in(const std::string& folder) { return folder + "/xhpl.log"; }

Launch::Launch(BenchmarkBuild& build, const Placement& placement, const Strings& program)
    : environment_(build.machine.options.environment) {
  const bool emulated = !runs_on_this_machine(build.replay().link()->target);
  words_ = launcher_words(build, placement, emulated);
  launcher_ = words_.front();
  // In an allocation mpirun starts its daemons with srun, and the ranks get the GPUs of that step.
  if (const std::string gpus = gpu_request(build.arguments, placement);
      !gpus.empty() && Allocation::of(environment_) && base_name(launcher_) != "srun") {
    words_.insert(words_.begin(), {"env", "SLURM_GRES=" + gpus});
  }
  // The program is started through env, since each launcher has its own way of passing variables to other
  // nodes.
  words_.emplace_back("env");
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"})
    words_.push_back(sformat("{}={}", name, placement.threads));
  if (placement.threads > 1) append(words_, settings_for_threads(build.replay()));
  if (placement.bind_now) words_.emplace_back("LD_BIND_NOW=1");
  if (emulated) {
    words_.emplace_back("UCX_TLS=posix,self");  // The other transports fail under qemu.
    append(words_, emulator_words(build));
  } else if (!build.machine.options.run_paths) {
    words_.push_back("LD_LIBRARY_PATH=" + library_path(build.replay()));
  }
  // env would take a path with = in it for one more variable.
  if (!emulated && program[0].contains('=')) append(words_, {"/bin/sh", "-c", R"(exec "$0" "$@")"});
  append(words_, program);
}

Outcome Launch::start(const std::string& folder, std::chrono::seconds time_limit,
                      const std::function<void(std::string_view)>& on_output) const {
  fs::create_directories(folder);
  return run({words_, folder, environment_, time_limit, on_output ? on_output : [](std::string_view) {}});
}

HplOutput Launch::run_benchmark(const std::string& folder, const std::string& dat,
                                std::chrono::seconds time_limit,
                                const std::function<void(std::string_view)>& on_output) const {
  fs::create_directories(folder);
  write_file(folder + "/HPL.dat", dat);
  const hpl::File log(std::fopen(log_in(folder).c_str(), "we"));
  if (!log) throw std::system_error(errno, std::generic_category(), "cannot write " + log_in(folder));
  print(log.get(), shell_join(words_) + '\n');
  const Outcome outcome = start(folder, time_limit, [&](std::string_view text) {
    print(log.get(), text);
    if (on_output) on_output(text);
  });
  print(log.get(), outcome.errors);
  HplOutput output = judge_hpl_output(outcome.output, dat);
  if (outcome.timed_out) output.fault = sformat("xhpl did not finish in {} s", time_limit.count());
  if (output.fault.empty() && outcome.status != 0)
    output.fault = sformat("the launcher ended with status {}", outcome.status);
  return output;
}

}  // namespace tool
