#include "linkcheck/knowledge/compilers.h"
#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/machine/mpi_install.h"
#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/install_advice.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kToolMissing{
    "tool-missing", "CC, LINKER or the archiver does not exist, or an MPI wrapper has no compiler behind it.",
    "HPL's templates name g77, which left GCC in 2005, and paths from other people's clusters. A Fortran MPI "
    "wrapper is often installed without its compiler.",
    "Name a tool that exists. HPL is C, so the C compiler can also link it.",
    "Linking g77 to gfortran in /usr/bin, which hides the fault from the next machine."};

namespace {

/// For a compiler of which nothing like it is installed. Naming an MPI is consent to use its wrapper.
Fixes other_compilers(Replay& replay, const BuildTool& tool) {
  if (replay.build().arch().empty()) return {};
  const bool names_none = tool.command.tool.text.empty();
  Fixes fixes;
  for (const MpiInstall& install : find_mpi_installs(replay.machine(), {}, host_target())) {
    const std::string wrapper = wrapper_like(tool.variable == "CXX" ? "mpicxx" : "mpicc", install);
    const Editor& editor = replay.editor();
    fixes.push_back({.summary = sformat("use `{}`", wrapper),
                     .edits = names_none ? editor.set_variable(tool.variable, editor.spell({wrapper}))
                                         : std::vector{editor.replace(tool.command.tool.span, {wrapper})},
                     .needs_option = names_none || !replay.options().mpi.empty()
                                         ? ""
                                         : sformat("--mpi {}", install.family->id),
                     .brings_libraries = true});
  }
  return fixes;
}

/// The file may export a variable that tells MPI's wrappers to use a compiler that is not here. No wrapper
/// works until that is put right, so each fix does so too.
void replace_compiler_behind_wrappers(Replay& replay, const BuildTool& tool, Fixes& fixes) {
  const Editor& editor = replay.editor();
  const Options& options = replay.options();
  const std::string cc = options.cc.empty() ? "gcc" : options.cc;
  for (const char* variable : {"OMPI_CC", "MPICH_CC", "I_MPI_CC"}) {
    const Strings words = split_blanks(editor.value_of(variable));
    if (!editor.value_span(variable) || words.empty() || find_program(words[0], tool.command.environment))
      continue;
    const Fix alone{.summary = sformat("set {} = {}", variable, cc),
                    .edits = editor.set_variable(variable, editor.spell({cc})),
                    .needs_option = options.cc.empty() && options.mpi.empty() ? "--cc gcc" : ""};
    for (Fix& fix : fixes) {
      fix.summary += ", and " + alone.summary;
      append(fix.edits, alone.edits);
      if (fix.needs_option.empty()) fix.needs_option = alone.needs_option;
    }
    fixes.insert(fixes.begin(), alone);
  }
}

Fixes replacements(Replay& replay, const BuildTool& tool) {
  const Editor& editor = replay.editor();
  const Word& word = tool.command.tool;
  const std::string name = base_name(word.text);
  Fixes fixes;
  const auto propose = [&](const std::string& replacement, std::string needs_option) {
    if (replacement == word.text || !find_program(replacement, tool.command.environment)) return;
    fixes.push_back({.summary = sformat("use `{}`", replacement),
                     .edits = {editor.replace(word.span, {replacement})},
                     .needs_option = std::move(needs_option),
                     .brings_libraries = dialect_of(replacement) == Dialect::MpiWrapper});
  };
  const bool from_environment = editor.environment_behind(word.span) != nullptr;
  if (!replay.options().cc.empty() && &tool == &replay.build().tools().front())
    propose(replay.options().cc, {});
  if (dialect_of(name) == Dialect::MpiWrapper) {
    for (const std::string& other : successors_of(name)) propose(other, {});
    // These wrappers name a compiler as well as an MPI.
    const bool names_compiler = matches_any("mpii* mpixl* mpipg*", name) && replay.options().mpi.empty();
    for (const MpiInstall& install : find_mpi_installs(replay.machine(), {}, host_target())) {
      propose(tool.job == BuildTool::Job::Link ? install.wrapper : wrapper_like(name, install),
              names_compiler ? sformat("--mpi {}", install.family->id)
                             : option_needed(replay, install.family, word.span));
    }
    replace_compiler_behind_wrappers(replay, tool, fixes);
  } else {
    Strings names{name};
    append(names, successors_of(name));
    for (const std::string& other : names) propose(other, from_environment ? "--cc " + other : "");
  }
  const bool own_word =
      tool.job == BuildTool::Job::Link && word.span != replay.build().tools().front().command.tool.span;
  if (own_word || (tool.job == BuildTool::Job::Link && word.text.empty())) {
    const Fix with_cc{.summary = "link with the C compiler: LINKER = $(CC)",
                      .edits = editor.set_variable("LINKER", "$(CC)")};
    fixes.insert(matches_any("g77 f77 mpif*", name) || fixes.empty() ? fixes.begin() : fixes.end(), with_cc);
  }
  if (const std::string usual = usual_value_of(tool.variable); !usual.empty() && !from_environment)
    fixes.push_back({.summary = sformat("set {} = {}", tool.variable, usual),
                     .edits = editor.set_variable(tool.variable, usual)});
  if (tool.job == BuildTool::Job::Compile) append(fixes, other_compilers(replay, tool));
  return fixes;
}

void check_tool(Replay& replay, const BuildTool& tool, Findings& findings) {
  const Word& word = tool.command.tool;
  const bool reported = find_first(findings, [&](const Finding& finding) {
                          return word.span && finding.span == word.span;
                        }) != nullptr;
  if (reported || !is_missing(replay, tool)) return;
  const Unwrapped driver = replay.machine().toolchain.unwrap(tool.command);
  // A driver from another machine is no fault of the line, which is then taken literally.
  if (tool.may_be_elsewhere && driver.wrapper_failure.empty() &&
      !matches_any("g77 f77", base_name(word.text)))
    return;

  const std::string advice = how_to_install_tool(replay.machine(), base_name(driver.command.tool.text));
  Finding finding{.rule = &kToolMissing,
                  .stage = Stage::Make,
                  .message = sformat("{} is `{}`, which does not exist", tool.variable, word.text),
                  .span = word.span,
                  .label = word.text.contains('/') ? "no such program" : "not on PATH",
                  .advice = advice.empty() ? "load its module, or name a tool that is installed" : advice,
                  .files = {word.text},
                  .subject = tool.variable,
                  .candidates = [&replay, &tool] { return replacements(replay, tool); }};
  if (word.text.empty()) finding.message = tool.variable + " is empty";
  if (!driver.wrapper_failure.empty()) {
    finding.message = sformat("{} is the MPI wrapper `{}`, which does not work: {}", tool.variable, word.text,
                              driver.wrapper_failure);
    finding.label.clear();
  }
  note_unset_variable(replay, word.span, finding);
  findings.push_back(std::move(finding));
}

void check_cuda_toolkit(Replay& replay, Findings& findings) {
  Build& build = replay.build();
  if (!build.gpu_compile() || (build.cuda() != nullptr && !build.cuda()->nvcc.empty())) return;
  const std::vector<const Argument*> askers = replay.arguments("-DCUDA -lcublas*");
  Finding finding{
      .rule = &kToolMissing,
      .stage = Stage::Make,
      .message = sformat("the GPU solver needs a CUDA toolkit with nvcc for {}, and none was found",
                         describe(build.target())),
      .span = askers.empty() ? Span() : askers[0]->span,
      .label = "this asks for the GPU",
      .advice = "name one with `--cuda DIR`, or " + how_to_install(replay, *family_with_id("cudart")),
      .subject = "CUDA"};
  const Processor* processor = processor_of(build.target());
  for (const CudaToolkit& toolkit : find_cuda_toolkits(replay.machine(), {}, host_target(), {})) {
    const std::string reason =
        why_processor_unsupported(toolkit.release, processor != nullptr ? processor->name : "");
    if (!reason.empty())
      finding.notes.push_back(sformat("{} is CUDA {}: {}", toolkit.home, toolkit.release, reason));
  }
  findings.push_back(std::move(finding));
}

}  // namespace

bool is_missing(Replay& replay, const BuildTool& tool) {
  return !matches_any("cd echo true :", tool.command.tool.text) &&
         !replay.machine().toolchain.unwrap(tool.command).tool_exists;
}

void check_tools(Replay& replay, Findings& findings) {
  for (const BuildTool& tool : replay.build().tools()) check_tool(replay, tool, findings);
  check_cuda_toolkit(replay, findings);
}

Finding no_cross_compiler(Machine& machine, const std::string& cc) {
  const std::string advice = how_to_install_tool(machine, base_name(cc));
  return {.rule = &kToolMissing,
          .stage = Stage::Make,
          .message = sformat("the cross compiler {} is not installed", cc),
          .advice = (advice.empty() ? "install it" : advice) + "; the smoke run also needs qemu-user"};
}

/// With no compiler nothing else can be tried, so all that a bare machine lacks is named at once.
Finding no_compiler_at_all(Machine& machine) {
  const Distribution system = Distribution::of(machine.root());
  const Supply& blas = family_with_id("openblas")->supply;
  Strings packages;
  for (const Supply* supply :
       {supply_of_tool("g++"), supply_of_tool("make"), &family_with_id("openmpi")->supply, &blas}) {
    packages.emplace_back(packages_for(system, supply->to_build));
  }
  const std::string installing =
      system.kind == Distribution::Kind::Unknown
          ? "install them"
          : sformat("run `{}`", install_command(system, join(packages), blas.repository));
  return {.rule = &kToolMissing,
          .stage = Stage::Make,
          .message = "neither a C compiler nor an MPI wrapper is installed",
          .advice = "load the modules of a C++ compiler, an MPI and a BLAS, or " + installing};
}

Finding missing_in_makefile(Replay& replay, const MakeFault& fault) {
  const std::string& tool = fault.path;
  const CudaToolkit* toolkit = replay.build().cuda();
  const std::string other =
      dialect_of(tool) == Dialect::MpiWrapper ? replay.editor().spell(compiler_for_mpi_code(replay))
      : dialect_of(tool) == Dialect::Nvcc && toolkit != nullptr ? replay.editor().spell({toolkit->nvcc})
                                                                : "";
  Finding finding{.rule = &kToolMissing,
                  .stage = Stage::Make,
                  .message = sformat("{} runs `{}`, which does not exist", fault.makefile, tool),
                  .advice = "load its module, or name a tool that is installed",
                  .files = {fault.makefile},
                  .subject = tool};
  if (!other.empty())
    finding.candidates = offer({{.summary = sformat("write `{}` there", other),
                                 .source_edits = replace_in(replay, fault.makefile, tool, other)}});
  return finding;
}

}  // namespace rules
