#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/machine/folders.h"
#include "linkcheck/subject/tree_build.h"
#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/input_fixes.h"
#include "rules/fixes/install_advice.h"
#include "rules/fixes/shared_fixes.h"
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
const Argument* dead_include(Replay& replay, const Command& compile, std::string_view patterns) {
  return find_first(compile.arguments, [&](const Argument& argument) {
    return argument.span && argument.text.starts_with("-I") && argument.text.ends_with("include") &&
           matches_any(patterns, to_lower(argument.text +
                                          std::string(replay.subject().sources.text_of(argument.span)))) &&
           !replay.machine().root().is_folder(join_path(compile.folder, argument.text.substr(2)));
  });
}

/// The settings that every compile should share, if this one lacks them.
Fixes add_shared_settings(Replay& replay, const CompileCommand& compile) {
  const Editor& editor = replay.editor();
  const std::vector<const Reference*> used =
      editor.references_under(editor.value_span(compile.flags_variable));
  const bool has_them =
      std::ranges::any_of(used, [](const Reference* reference) { return reference->name == "HPL_DEFS"; });
  if (has_them || compile.flags_variable.empty() || !editor.value_span("HPL_DEFS")) return {};
  return {{.summary = sformat("add `$(HPL_DEFS)` to {}", compile.flags_variable),
           .edits = {editor.append_to(compile.flags_variable, "$(HPL_DEFS)")}}};
}

/// Where a header is installed: in the tree, in the CUDA toolkit, or under a prefix that has libraries.
Strings folders_with(Replay& replay, const std::string& header) {
  Strings folders;
  if (const TreeBuild* tree = replay.build().tree()) folders.push_back(tree->topdir() + "/include");
  if (const CudaToolkit* toolkit = replay.build().cuda()) append(folders, toolkit->includes());
  for (const std::string& prefix :
       install_prefixes(replay.machine().root(), replay.options(), replay.build().sysroot()))
    append(folders, {prefix + "/include", prefix + "/include/mkl", prefix + "/include/openblas"});
  std::erase_if(folders, [&](const std::string& folder) {
    return !replay.machine().root().is_file(join_path(folder, header));
  });
  return folders;
}

/// For a source that includes a header by its path on another machine.
Fixes include_by_name(Replay& replay, const FailedCompile& failed) {
  const std::string& path = failed.missing_header;
  Strings files{failed.source};
  if (const TreeBuild* tree = replay.build().tree())
    append(files, glob_under(replay.machine().root(), tree->top(), "/include/*.h"));
  Fix fix{.summary = sformat("include it as {}", base_name(path))};
  for (const std::string& file : files)
    append(fix.source_edits, replace_in(replay, file, path, base_name(path), "include"));
  return fix.source_edits.empty() ? Fixes() : Fixes{fix};
}

Fixes fixes_for_header(Replay& replay, const FailedCompile& failed, const Argument* dead) {
  const std::string& header = failed.missing_header;
  if (header.starts_with('/')) return include_by_name(replay, failed);
  Fixes fixes = add_shared_settings(replay, *failed.compile);
  if (header == "mpi.h") append(fixes, mpi_replacements(replay));
  if (header == "vsip.h" && !replay.options().blas.empty())
    append(fixes, respell_blas_calls(replay, "dgemm_"));
  for (const std::string& folder : header == "mpi.h" ? Strings() : folders_with(replay, header)) {
    const TreeBuild* tree = replay.build().tree();
    const std::string flag =
        tree != nullptr && folder == tree->topdir() + "/include" && !failed.compile->flags_variable.empty()
            ? "-I../../../include"
            : "-I" + folder;
    if (dead == nullptr) {
      append(fixes, add_compile_flags(replay, *failed.compile, Setting::Includes, {flag}));
    } else {
      fixes.push_back({.summary = sformat("write `{}`", flag),
                       .edits = replace_everywhere(replay, *dead, {flag}),
                       .needs_option = option_needed(replay, family_of_header(header), dead->span)});
    }
  }
  return fixes;
}

}  // namespace

Finding missing_header(Replay& replay, const FailedCompile& failed) {
  const Editor& editor = replay.editor();
  const std::string& header = failed.missing_header;
  const Family* family = family_of_header(header);
  Finding finding{.rule = &kPathMissing,
                  .stage = Stage::Compile,
                  .message = sformat("the compiler finds no {}", header),
                  .span = editor.value_span(failed.compile->flags_variable),
                  .advice = "add the -I for its folder",
                  .files = {header},
                  .subject = header};
  const Argument* dead = nullptr;
  if (header == "mpi.h") {
    dead = dead_include(replay, failed.compile->command, "*mpi* *mpdir*");
    finding.span = editor.span_of(Setting::MpiIncludes) ? editor.span_of(Setting::MpiIncludes)
                                                        : failed.compile->command.tool.span;
    family = chosen_family(replay, Role::Mpi);
    if (family == nullptr) family = family_with_id("openmpi");
    if (find_mpi_installs(replay.machine(), replay.build().sysroot(), replay.build().target()).empty())
      finding.advice = how_to_install(replay, *family);
  } else if (family != nullptr) {
    dead = dead_include(replay, failed.compile->command,
                        family->in_cuda_toolkit ? "*cuda*" : sformat("*{}*", family->id));
    if (folders_with(replay, header).empty()) finding.advice = how_to_install(replay, *family);
  }
  if (dead != nullptr) {
    finding.span = dead->span;
    finding.label = sformat("{} does not exist", dead->text.substr(2));
    note_unset_variable(replay, dead->span, finding);
  }
  finding.candidates = [&replay, failed, dead] { return fixes_for_header(replay, failed, dead); };
  return finding;
}

Finding no_output_folder(Replay& replay, const std::string& variable, const std::string& path) {
  const std::string usual = usual_value_of(variable);
  return {.rule = &kPathMissing,
          .stage = Stage::Make,
          .message = sformat("{} lies in {}, which does not exist and which make does not create", variable,
                             folder_of(path)),
          .span = replay.editor().value_span(variable),
          .files = {path},
          .subject = variable,
          .candidates = offer({{.summary = sformat("set {} = {}", variable, usual),
                                .edits = replay.editor().set_variable(variable, usual)}})};
}

void check_output_folder(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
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

Finding missing_file(Replay& replay, const InputProblem& problem) {
  return {.rule = &kPathMissing,
          .message = problem.path + " does not exist",
          .advice = problem.path.ends_with(".o") ? "compile it first, or correct its path"
                                                 : how_to_get(replay, problem),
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

}  // namespace rules
