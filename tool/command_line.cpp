#include "tool/command_line.h"

#include <CLI/CLI.hpp>
#include <climits>
#include <filesystem>

#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"
#include "linkcheck/support/process.h"
#include "tool/commands.h"

namespace tool {
namespace {

const std::map<std::string, Format> kFormats{
    {"text", Format::Text}, {"json", Format::Json}, {"sarif", Format::Sarif}, {"junit", Format::Junit}};

/// Values that need more work once CLI11 has collected them.
struct Raw {
  Strings positional;
  std::string cpu;
  Strings gpus;
  std::string format = "text";
  std::string fail_on = "error";
  std::string solver;
  std::string config;
  std::string baseline;
  std::string processor;
  Strings binds;
  Strings assignments;
  bool no_rpath = false;
  bool no_run = false;
};

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "hpl-doctor " HPL_DOCTOR_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Exit status: 0 nothing found, 1 findings or a failed build or run, 2 wrong usage or input that "
        "cannot be analysed.");

    CLI::App* check = add("check",
                          "Name every fault in a Make.<arch>, Makefile, configured folder, program, library "
                          "or HPL.dat, or in `-- COMMAND`",
                          check_command);
    check->add_option("FILE", raw_.positional, "What to check, and VAR=value as for make");
    add_stack_options(check);
    check->add_option("--target", arguments_.make_target,
                      "The target of an ordinary Makefile or a CMake folder");
    check->add_option("--ranks", arguments_.run.ranks, "For an HPL.dat: the ranks that it will get")
        ->check(CLI::PositiveNumber);
    check->add_option("--nodes", arguments_.run.nodes, "For an HPL.dat: the nodes that it will get")
        ->check(CLI::PositiveNumber);

    CLI::App* fix =
        add("fix", "Mend a Make.<arch> or Makefile in place, keeping FILE.orig, or print `-- COMMAND` mended",
            fix_command);
    fix->add_option("FILE", raw_.positional, "What to mend, and VAR=value as for make");
    add_stack_options(fix);
    fix->add_option("--target", arguments_.make_target, "The target of an ordinary Makefile");
    fix->add_flag("--diff", arguments_.diff, "Print the change and touch nothing");

    add("explain", "Diagnose a build or run log (- for standard input), or describe a rule", explain_command)
        ->add_option("LOG|RULE", arguments_.files, "With neither, list the rules");

    add_arch_options(add("init", "Write a working Make.NAME for what is installed", init_command));
    add_build_options(add("build", "Check, mend a copy, build bin/NAME/xhpl and smoke-run it", build_command))
        ->add_flag("--no-run", raw_.no_run, "Skip the smoke run");
    add_run_options(add_build_options(
        add("run", "Size an HPL.dat for this hardware, launch it and report", run_command)));
    add_image_options(
        add("image", "Check that the programs in a cluster image will start on the nodes", image_command));
  }

  std::optional<Arguments> parse(const Strings& words) {
    const auto separator = std::find(words.begin(), words.end(), "--");
    Strings reversed(std::make_reverse_iterator(separator), words.rend());
    try {
      app_.parse(reversed);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& problem) {
      throw Error(sformat("{}; see `hpl-doctor --help`", problem.what()));
    }
    arguments_.as_given = words;
    if (separator != words.end()) arguments_.link_command.assign(separator + 1, words.end());
    if (separator != words.end() && arguments_.link_command.empty()) throw Error("no command follows `--`");
    finish();
    finish_image();
    read_named_files();
    return std::move(arguments_);
  }

 private:
  CLI::App* add(const std::string& name, const std::string& description, int (*command)(const Arguments&)) {
    CLI::App* app = app_.add_subcommand(name, description);
    app->callback([this, command, name] {
      arguments_.command = command;
      arguments_.command_name = name;
    });
    app->add_option("--format", raw_.format, "How to report")->check(CLI::IsMember(kFormats));
    app->add_option("--fail-on", raw_.fail_on, "The least severity that gives exit status 1")
        ->check(CLI::IsMember({"error", "warning"}));
    app->add_option("--config", raw_.config, "Take waivers from here (default: ./.hpl-doctor.toml)")
        ->type_name("FILE");
    app->add_option("--baseline", raw_.baseline, "Fail only on findings that this JSON report lacks")
        ->type_name("FILE");
    return app;
  }

  static void add_repeatable(CLI::App* app, const char* name, const char* type, Strings& values,
                             const char* description) {
    app->add_option(name, values, description)->type_name(type)->allow_extra_args(false);
  }

  static CLI::Option* add_duration(CLI::App* app, const char* name, std::chrono::seconds& value,
                                   const char* description) {
    constexpr long kYear = 365L * 24 * 3600;
    const std::map<std::string, long> units{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    return app
        ->add_option_function<long>(
            name, [&value](long count) { value = std::chrono::seconds(count); }, description)
        ->transform(CLI::AsNumberWithUnit(units).description(""))
        ->check(CLI::Range(1L, kYear).description(""))
        ->type_name("DURATION");
  }

  static CLI::Option* add_share(CLI::App* app, const char* name, double& value, const char* description) {
    const auto drop_percent_sign = [](const std::string& text) {
      char* end = nullptr;
      const double percent = std::strtod(text.c_str(), &end);
      if (end == std::string_view("%") && percent > 0 && percent <= 100)
        return text.substr(0, text.size() - 1);
      throw CLI::ValidationError(sformat("`{}` is not a share such as 80%", text));
    };
    return app
        ->add_option_function<double>(
            name, [&value](double percent) { value = percent / 100; }, description)
        ->transform(drop_percent_sign)
        ->type_name("PERCENT");
  }

  void add_node_options(CLI::App* app) {
    app->add_option("--cpu", raw_.cpu, "The target's processor, such as x86-64-v3, znver3 or power9");
    add_repeatable(app, "--gpu", "SM", raw_.gpus, "The target's GPU, such as sm_90");
    app->add_option("--driver", arguments_.options.driver, "The target's GPU driver, such as 535.104");
  }

  void add_image_options(CLI::App* app) {
    ImageRequest& image = arguments_.image;
    app->add_option("PATH", image.path,
                    "A root folder or tar, a Docker or OCI archive or layout, a squashfs or a SIF")
        ->required();
    app->add_option("--arch", raw_.processor, "The nodes' processor, such as x86_64, aarch64 or ppc64le");
    app->add_option("--tag", image.tag, "Which image, if the archive has several");
    add_node_options(app);
    add_repeatable(app, "--env", "NAME=VALUE", raw_.assignments,
                   "Set a variable; $NAME is the image's value");
    add_repeatable(app, "--bind", "HOST:IMAGE", raw_.binds, "Mount a file or folder as the site does");
    add_repeatable(app, "--provided", "GLOB", arguments_.policy.provided,
                   "Libraries or launchers that the site supplies");
    add_repeatable(app, "--require", "PATH", arguments_.policy.required,
                   "A program that must exist and load");
    add_repeatable(app, "--skip", "GLOB", image.skipped, "Files and folders not to examine");
    app->add_option("--max-size", image.most_bytes, "The most that an archive may unpack to (default: 512GB)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    app->add_option("--max-entries", image.most_entries, "The most entries that an archive may have")
        ->capture_default_str();
  }

  void add_stack_options(CLI::App* app) {
    Options& options = arguments_.options;
    app->add_option("--arch", arguments_.arch,
                    "Means Make.NAME; a processor's name also sets the target, and CUDA asks for the GPU")
        ->type_name("NAME");
    app->add_option_function<Strings>(
           "--tree", [this](const Strings& values) { take_tree(values); },
           "The HPL source tree to use; for a program, with no value, show its libraries")
        ->expected(0, 1)
        ->type_name("DIR");
    app->add_option("--solver", raw_.solver, "Use the bundled solver even in an HPL tree")
        ->check(CLI::IsMember({"bundled"}));
    app->add_option("--sysroot", options.sysroot, "The target's root file system")
        ->check(CLI::ExistingDirectory);
    app->add_option("--search", options.search, "One more place to look for libraries")
        ->check(CLI::ExistingDirectory)
        ->allow_extra_args(false);
    add_node_options(app);
    app->add_option("--cc", options.cc, "The C compiler to use");
    app->add_option("--mpi", options.mpi, "The MPI to use: mpich, openmpi, a prefix or an mpicc");
    app->add_option("--blas", options.blas,
                    "The BLAS to use: openblas, mkl, blis, ..., a prefix or a library");
    app->add_option("--cuda", options.cuda, "The CUDA toolkit to use")->check(CLI::ExistingDirectory);
    app->add_flag("--no-rpath", raw_.no_rpath, "Add no run paths");
  }

  CLI::App* add_arch_options(CLI::App* app) {
    app->add_option("VAR=value", raw_.positional, "As for make");
    add_stack_options(app);
    app->get_option("--arch")->required();
    return app;
  }

  CLI::App* add_build_options(CLI::App* app) {
    BuildSettings& build = arguments_.build;
    add_arch_options(app);
    app->add_option("--build-dir", build.folder, "Where to work (default: bin/NAME/.hpl-doctor)")
        ->type_name("DIR");
    app->add_option("-j,--jobs", build.jobs, "How many compilers to run at once")->check(CLI::PositiveNumber);
    app->add_option("--launcher", build.launcher,
                    "Start ranks with this command; `-n RANKS` is added unless it gives a count");
    app->add_flag("--require-gpu", build.require_gpu, "Fail if the GPU goes untested");
    app->add_flag("--accept-stack-change", build.accept_stack_change,
                  "Rebuild although the environment now gives another compiler, MPI, BLAS or CUDA");
    return app;
  }

  void add_run_options(CLI::App* app) {
    RunSettings& run = arguments_.run;
    CLI::Option* dat = app->add_option("--dat", run.dat, "Use this HPL.dat")->check(CLI::ExistingFile);
    CLI::Option* size = app->add_option("--n", run.size, "The order of the matrix")
                            ->check(CLI::Range(1, INT_MAX).description(""))
                            ->excludes(dat);
    app->add_option("--nb", run.block_size, "The block size")
        ->check(CLI::Range(1, INT_MAX).description(""))
        ->excludes(dat);
    app->add_option_function<std::string>(
           "--grid", [this](const std::string& text) { take_grid(text); }, "The process grid, such as 2x4")
        ->type_name("PxQ")
        ->excludes(dat);
    add_share(app, "--memory", run.memory_share, "The share of free memory to fill, such as 80%")
        ->excludes(dat, size);
    add_duration(app, "--time", run.time, "Size the run to take about this long, such as 60s or 10m")
        ->excludes(dat, size);
    add_duration(app, "--time-limit", run.time_limit, "End the run, as failed, after this long");
    app->add_option("--nodes", run.nodes, "How many nodes to use")->check(CLI::PositiveNumber);
    app->add_option("--hostfile", run.hostfile, "The nodes, one to a line")->check(CLI::ExistingFile);
    app->add_option("--ranks", run.ranks, "How many ranks in all")->check(CLI::PositiveNumber);
    app->add_option("--threads", run.threads, "How many threads for each rank")->check(CLI::PositiveNumber);
    app->add_option("--gpus-per-node", run.gpus_per_node, "How many GPUs to ask for and use on each node")
        ->check(CLI::PositiveNumber);
    app->add_option("--min-gflops", run.min_gflops, "Fail if any test is below this rate")
        ->check(CLI::PositiveNumber);
    app->add_option("--fp64", run.fp64, "Emulated is faster on a GPU, and not valid for the TOP500")
        ->check(CLI::IsMember({"native", "emulated"}));
    app->add_flag("--dry-run", run.dry_run, "Print the HPL.dat and the command, and start nothing");
    CLI::Option* sbatch = app->add_flag("--sbatch", run.sbatch, "Print a Slurm batch script");
    app->add_option("--sbatch-option", run.sbatch_options,
                    "One more option for that script, such as a partition")
        ->type_name("OPTION")
        ->allow_extra_args(false)
        ->needs(sbatch);
    app->add_flag("--here", run.here, "Run on this host although it has a scheduler");
  }

  void take_grid(const std::string& text) {
    const Strings sides = split(to_lower(text), 'x');
    const auto is_side = [](const std::string& side) {
      return side.size() <= 4 && std::ranges::all_of(side, is_digit) && leading_number(side) > 0;
    };
    if (sides.size() != 2 || !std::ranges::all_of(sides, is_side))
      throw Error(sformat("--grid: `{}` is not a grid such as 2x4", text));
    arguments_.run.grid_rows = std::stoi(sides[0]);
    arguments_.run.grid_columns = std::stoi(sides[1]);
  }

  /// In `check --tree ./xhpl` the word after the option is the program.
  void take_tree(const Strings& values) {
    const std::string value = values.empty() ? "" : values[0];
    if (!value.empty() && !std::filesystem::is_regular_file(value)) {
      arguments_.options.tree = value;
      return;
    }
    arguments_.show_tree = true;
    if (!value.empty()) arguments_.files.push_back(value);
  }

  static void resolve_choice(std::string& choice, const char* option, Role role) {
    const Family* family = family_with_id(to_lower(choice));
    if (family != nullptr && family->role == role) {
      choice = family->id;
    } else if (const std::optional<std::string> wrapper =
                   find_program(choice, Environment::of_this_process());
               wrapper && role == Role::Mpi) {
      choice = tidy_path(join_path(current_folder(), *wrapper));
    } else if (std::filesystem::exists(choice)) {
      choice = tidy_path(join_path(current_folder(), choice));
    } else if (!choice.empty()) {
      Strings ids;
      for (const Family& known : families()) {
        if (known.role == role) ids.emplace_back(known.id);
      }
      throw Error(sformat("{}: `{}` is neither a path nor one of {}", option, choice, join(ids, ", ")));
    }
  }

  static Bind parse_bind(const std::string& text) {
    // As in Docker and Apptainer, a third part holds mount options, and one part alone is both paths.
    const Strings parts = split(text, ':');
    const std::string& inside = parts[parts.size() > 1 ? 1 : 0];
    if (!inside.starts_with('/')) throw Error(sformat("--bind: `{}` is not HOST:/PATH/IN/IMAGE", text));
    if (!std::filesystem::exists(parts[0])) throw Error(sformat("--bind: {} does not exist", parts[0]));
    return {std::filesystem::canonical(parts[0]), tidy_path(inside)};
  }

  void finish_image() {
    if (!raw_.processor.empty()) {
      arguments_.image.processor = processor_named(raw_.processor);
      if (arguments_.image.processor == nullptr) {
        throw Error(
            sformat("--arch: `{}` is not a processor such as x86_64, aarch64 or ppc64le", raw_.processor));
      }
      arguments_.policy.target = arguments_.image.processor->target;
    }
    for (const std::string& bind : raw_.binds) arguments_.image.binds.push_back(parse_bind(bind));
    for (const std::string& assignment : raw_.assignments) {
      if (!matches_any("[A-Za-z_]*=*", assignment))
        throw Error(sformat("--env: `{}` is not NAME=VALUE", assignment));
    }
    arguments_.policy.environments.push_back({"*", raw_.assignments});
  }

  /// Now, so that a slip in one of them does not come to light after an hour's run.
  void read_named_files() {
    constexpr const char* kUsualConfig = ".hpl-doctor.toml";
    if (!raw_.baseline.empty()) arguments_.baseline = Baseline(raw_.baseline);
    if (raw_.config.empty() && !std::filesystem::is_regular_file(kUsualConfig)) return;
    Settings settings = read_settings(raw_.config.empty() ? kUsualConfig : raw_.config);
    arguments_.waivers = std::move(settings.waivers);
    append(arguments_.policy.environments, std::move(settings.environments));
  }

  void finish() {
    Options& options = arguments_.options;
    options.folder = current_folder();
    options.environment = Environment::of_this_process();
    options.run_paths = !raw_.no_rpath;
    options.bundled_solver = !raw_.solver.empty();
    arguments_.build.smoke_run = !raw_.no_run;
    arguments_.fail_on = raw_.fail_on == "error" ? Severity::Error : Severity::Warning;
    arguments_.format = kFormats.at(raw_.format);
    for (const std::string& word : raw_.positional) {
      (matches_any("[A-Za-z_]*=*", word) && !std::filesystem::exists(word) ? options.overrides
                                                                           : arguments_.files)
          .push_back(word);
    }
    for (const std::string& name : raw_.gpus) {
      if (parse_sm(name) == 0)
        throw Error(sformat("--gpu: `{}` is not a compute capability such as sm_90", name));
      add_once(options.gpus, parse_sm(name));
    }
    if (!raw_.cpu.empty()) options.cpu = cpu_named(raw_.cpu);
    if (options.cpu == nullptr) {
      Strings names;
      for (const Cpu& cpu : named_cpus()) names.push_back(cpu.name);
      throw Error(sformat("--cpu: `{}` is not one of {}", raw_.cpu, join(names, ", ")));
    }
    if (!options.driver.empty() && (!is_digit(options.driver[0]) ||
                                    options.driver.find_first_not_of("0123456789.") != std::string::npos)) {
      throw Error(sformat("--driver: `{}` is not a version such as 535.104", options.driver));
    }
    const auto in_name = [](char c) { return is_identifier_char(c) || c == '-' || c == '.' || c == '+'; };
    if (!std::all_of(arguments_.arch.begin(), arguments_.arch.end(), in_name) ||
        matches_any(".* -*", arguments_.arch)) {
      throw Error(sformat("--arch: `{}` cannot name a folder in a make file; use letters, digits and _ - . +",
                          arguments_.arch));
    }
    resolve_choice(options.mpi, "--mpi", Role::Mpi);
    resolve_choice(options.blas, "--blas", Role::Blas);
    for (std::string* path : {&options.sysroot, &options.cuda, &options.tree, &arguments_.build.folder,
                              &arguments_.run.hostfile}) {
      if (!path->empty())
        *path = tidy_path(std::filesystem::weakly_canonical(std::filesystem::absolute(*path)).string());
    }
    for (std::string& folder : options.search) folder = tidy_path(join_path(options.folder, folder));
  }

  CLI::App app_{"A build-and-link doctor for HPL, the Linpack benchmark.", "hpl-doctor"};
  Arguments arguments_;
  Raw raw_;
};

}  // namespace

std::optional<Arguments> parse_arguments(const Strings& words) { return CommandLine().parse(words); }

Arguments report_arguments(const Strings& words) {
  Arguments arguments{.command_name = words.empty() ? "" : words[0]};
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const std::string option = *word == "--format" && word + 1 != words.end() ? "--format=" + word[1] : *word;
    for (const auto& [name, format] : kFormats) {
      if (option == "--format=" + name) arguments.format = format;
    }
  }
  return arguments;
}

}  // namespace tool
