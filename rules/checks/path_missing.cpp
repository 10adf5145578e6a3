#include "linkcheck/subject/tree_build.h"
#include "rules/checks/checks.h"
#include "rules/fixes/input_fixes.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kPathMissing{
    "path-missing",
    "A named file, or a folder or header that is needed, is not there; or a path is built from a "
    "variable that is not set.",
    "Templates and borrowed files carry another machine's paths. An unset MKLROOT or CUDA_HOME "
    "usually means a forgotten `module load`.",
    "Point at the real one, or load the module. A path is never written in place of an environment "
    "variable unless an option asks for it.",
    "Copying or linking libraries to where the file expects them."};

namespace {

/// A -I that names no folder and whose text matches, which is most likely the one that was meant to serve.
const Argument* dead_include(Replay& replay, std::string_view patterns) {
  const Command& compile = replay.build().compiles()[0].command;
  return find_first(compile.arguments, [&](const Argument& argument) {
    return argument.text.starts_with("-I") && argument.text.ends_with("include") &&
           matches_any(patterns, to_lower(argument.text +
                                          std::string(replay.subject().sources.text_of(argument.span)))) &&
           !replay.machine().root().is_folder(join_path(compile.folder, argument.text.substr(2)));
  });
}

Fixes add_include(Replay& replay, const Argument* dead, const std::string& flag,
                  std::string needs_option = {}) {
  const Editor& editor = replay.editor();
  if (dead != nullptr) {
    return {{.summary = sformat("write `{}`", flag),
             .edits = {editor.replace(dead->span, {flag})},
             .needs_option = std::move(needs_option)}};
  }
  return {{.summary = sformat("add `{}`", flag), .edits = {editor.add(Setting::Includes, {flag})}}};
}

void report_header(Replay& replay, const std::string& header, Findings& findings) {
  const Editor& editor = replay.editor();
  Build& build = replay.build();
  Finding finding{.rule = &kPathMissing,
                  .stage = Stage::Compile,
                  .message = sformat("the compiler finds no {}", header),
                  .span = editor.span_of(Setting::CompileFlags),
                  .advice = "add the -I for its folder",
                  .files = {header},
                  .subject = header};
  const Argument* dead = nullptr;
  if (header == "mpi.h") {
    dead = dead_include(replay, "*mpi* *mpdir*");
    finding.span = editor.span_of(Setting::MpiIncludes) ? editor.span_of(Setting::MpiIncludes)
                                                        : build.tools()[0].command.tool.span;
    const Family* family = chosen_family(replay, Role::Mpi);
    finding.advice = install_advice(family != nullptr ? *family : *family_with_id("mpich"));
    finding.candidates = [&replay] { return mpi_replacements(replay); };
  } else if (header.starts_with("cu")) {
    dead = dead_include(replay, "*cuda*");
    finding.advice = install_advice(*family_with_id("cudart"));
    const std::string option =
        option_needed(replay, family_with_id("cudart"), dead != nullptr ? dead->span : Span());
    if (build.cuda() != nullptr)
      finding.candidates = offer(add_include(replay, dead, "-I" + build.cuda()->include, option));
  } else if (replay.build().tree() != nullptr &&
             replay.machine().root().exists(replay.build().tree()->top() + "/include/" + header)) {
    if (replay.build().tree()->path_of("TOPdir") != replay.build().tree()->top()) return;  // Only a symptom.
    finding.candidates = offer(add_include(replay, nullptr, "-I../../../include"));
  }
  if (dead != nullptr) {
    finding.span = dead->span;
    finding.label = sformat("{} does not exist", dead->text.substr(2));
    note_unset_variable(replay, dead->span, finding);
  }
  findings.push_back(std::move(finding));
}

/// make creates lib/ARCH and bin/ARCH, and no other folder.
void check_output_folders(Replay& replay, TreeBuild& tree, Findings& findings) {
  if (tree.path_of("TOPdir") != tree.top() || tree.makefile().value_of("ARCH") != tree.arch()) return;
  const Editor& editor = replay.editor();
  for (const auto& [variable, made, usual] : {std::tuple{"HPLlib", "lib", "$(TOPdir)/lib/$(ARCH)/libhpl.a"},
                                              {"BINdir", "bin", "$(TOPdir)/bin/$(ARCH)"}}) {
    const std::string path = tree.path_of(variable);
    const std::string folder = made == std::string_view("lib") ? folder_of(path) : path;
    if (folder == sformat("{}/{}/{}", tree.top(), made, tree.arch()) ||
        replay.machine().root().is_folder(folder)) {
      continue;
    }
    findings.push_back(
        {.rule = &kPathMissing,
         .stage = Stage::Make,
         .message =
             sformat("{} lies in {}, which does not exist and which make does not create", variable, folder),
         .span = editor.value_span(variable),
         .files = {path},
         .subject = variable,
         .candidates = offer({{.summary = sformat("set {} = {}", variable, usual),
                               .edits = editor.set_variable(variable, usual)}})});
  }
}

void check_output_of_command(Replay& replay, Findings& findings) {
  const std::string folder = folder_of(replay.link()->line.output_path);
  if (replay.files().root().is_folder(join_path(replay.link()->folder, folder))) return;
  const std::vector<const Argument*> outputs = replay.arguments("-o?*");
  findings.push_back({.rule = &kPathMissing,
                      .message = sformat("the output goes in {}, which does not exist", folder),
                      .span = outputs.empty() ? Span() : outputs.back()->span,
                      .advice = "create that folder",
                      .files = {folder},
                      .subject = "output"});
}

}  // namespace

void check_headers(Replay& replay, Findings& findings) {
  const std::vector<const Preprocessed*> sources = replay.build().sources();
  const auto* failed =
      find_first(sources, [](const Preprocessed* source) { return !source->missing_header.empty(); });
  if (failed != nullptr) report_header(replay, (*failed)->missing_header, findings);
}

void check_output_folder(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  if (TreeBuild* tree = replay.build().tree()) return check_output_folders(replay, *tree, findings);
  check_output_of_command(replay, findings);
}

Finding missing_file(Replay& replay, const InputProblem& problem) {
  return {
      .rule = &kPathMissing,
      .message = problem.path + " does not exist",
      .advice = problem.path.ends_with(".o") ? "compile it first, or correct its path" : how_to_get(problem),
      .candidates = [&replay, problem] { return fixes_for_missing_file(replay, problem); }};
}

void blame_unset_variable(const Reference& variable, Finding& finding) {
  finding.rule = &kPathMissing;
  finding.message = sformat("{} is not set, so {}", variable.name, finding.message);
  finding.span = variable.span;
  finding.advice = sformat("a `module load` was probably forgotten; or set {}", variable.name);
  finding.subject = variable.name;
}

Finding no_sysroot_for(const Processor& processor) {
  return {
      .rule = &kPathMissing,
      .stage = Stage::Make,
      .message = sformat("a cross build for {} needs --sysroot, with MPI and a BLAS in it", processor.name),
      .notes = {"do not install those packages through multiarch: apt would remove this machine's compilers"},
      .advice = sformat("copy a node's root, or run: apt-get install mmdebstrap && mmdebstrap "
                        "--variant=extract --arch={0} "
                        "--include=libc6-dev,libopenblas-dev,libmpich-dev \"$(. /etc/os-release; echo "
                        "$VERSION_CODENAME)\" sysroot-{1}; "
                        "then pass --sysroot sysroot-{1}",
                        processor.debian_name, processor.name)};
}

Finding no_shim_toolkit(const std::string& folder, const CudaToolkit& toolkit) {
  return {.rule = &kPathMissing,
          .message = sformat("src/cuda/Makefile takes CUDA from {}, but the toolkit is in {}",
                             folder_of(folder), toolkit.home)};
}

}  // namespace rules
