// Files on the link line that are not there, and -l options that match nothing.
#include "rules/checks/check.h"
#include "rules/checks/shared_fixes.h"
#include "rules/stack/choice.h"
#include "rules/subject/tree_build.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"path-missing",
             "A named file, or a folder or header that is needed, is not there; or a path is built from a "
             "variable that is not set.",
             "Templates and borrowed files carry another machine's paths. An unset MKLROOT or CUDA_HOME "
             "usually means a forgotten `module load`.",
             "Point at the real one, or load the module. A path is never written in place of an environment "
             "variable unless an option asks for it.",
             "Copying or linking libraries to where the file expects them."},
    RuleText{"library-not-found", "A `-l` matches no file in any folder that the linker searches.",
             "The `-L` is missing or stale, or only the run-time package is installed, which has libX.so.N "
             "but not libX.so. LD_LIBRARY_PATH plays no part in this search.",
             "Add the `-L`, or install the development package. For libcuda on a machine with no driver, add "
             "the toolkit's stubs folder, at link time only.",
             "Installing a GPU driver in a build image, or putting the stubs folder on a run path."}};

/// The variable in which a person would correct the path: `$(MPdir)/lib/libmpi.a` is mended in MPdir.
void propose_variable(Replay& replay, Span word, const std::string& wrong, const std::string& right,
                      Fixes& fixes) {
  const Editor editor(replay);
  const std::vector<const Reference*> references = editor.references_under(word);
  const Reference* variable = references.empty() ? nullptr : references.front();
  if (variable == nullptr || variable->origin != Origin::File ||
      matches_any("TOPdir LIBdir HOME", variable->name) || editor.environment_behind(word) != nullptr) {
    return;
  }
  const std::string prefix(trim(variable->value));
  if (!wrong.starts_with(prefix) || !right.ends_with(wrong.substr(prefix.size()))) return;
  const std::string value = right.substr(0, right.size() - (wrong.size() - prefix.size()));
  fixes.push_back({.summary = sformat("set {} = {}", variable->name, value),
                   .edits = editor.set_variable(variable->name, editor.spell({value})),
                   .brings_libraries = true});
}

/// The right path written from the same variable, if that is right and only the rest is not: recent MKLs have
/// lib where the templates say lib/intel64. It has no span if the variable does not lead there.
Edit below_variable(Replay& replay, Span word, const std::string& right) {
  const std::vector<const Reference*> references = Editor(replay).references_under(word);
  const std::string prefix(references.empty() ? "" : trim(references[0]->value));
  if (prefix.empty() || !is_inside(right, prefix)) return {};
  return {{word.file, references[0]->span.end, word.end},
          right == prefix ? "" : Editor(replay).spell({right.substr(prefix.size())})};
}

/// For every file that is missing from the same folder as this one.
Fix other_subfolder(Replay& replay, const InputProblem& problem, const std::string& folder) {
  Fix fix{.summary = sformat("correct the subfolder: it is {}", folder)};
  for (const InputProblem& other : replay.link()->problems) {
    if (folder_of(other.path) != folder_of(problem.path)) continue;
    fix.edits.push_back(below_variable(replay, other.item.span, join_path(folder, base_name(other.path))));
  }
  return fix;
}

/// The -L that was most likely meant for this library: the nearest one before it that names no folder.
const Argument* dead_folder_for(Replay& replay, Span library) {
  const Argument* dead = nullptr;
  for (const Argument& argument : replay.command()->arguments) {
    if (argument.span == library) break;
    if (!argument.text.starts_with("-L") || !argument.span) continue;
    dead = replay.files().root().is_folder(join_path(replay.command()->folder, argument.text.substr(2)))
               ? nullptr
               : &argument;
  }
  return dead;
}

Fixes substitutes(Replay& replay, const InputProblem& problem, const Family* family) {
  const std::string name = problem.item.kind == LinkItem::Kind::Library ? "lib" + problem.item.name + ".so"
                                                                        : base_name(problem.item.name);
  if ((family != nullptr && family->role == Role::Mpi) || name.starts_with("libmpi"))
    return mpi_replacements(replay);
  if (family != nullptr && family->role == Role::Blas)
    return blas_replacements(replay, blas_symbols_used(*replay.link()));
  if (!matches_any("libg2c.* libguide.* libf2c.*", name)) return {};
  return {{.summary = "remove it: that runtime is long gone",
           .edits = {Editor(replay).remove(problem.item.span)}}};
}

Fixes fixes_for_file(Replay& replay, const InputProblem& problem, const Family* family) {
  const Editor editor(replay);
  const std::string name = base_name(problem.path);
  if (name == "libhpl.a" && replay.tree() != nullptr)
    return {{.summary = "write `$(HPLlib)`", .edits = {{problem.item.span, "$(HPLlib)"}}}};
  Fixes fixes;
  Fixes by_path;
  const bool is_mpi = name.starts_with("libmpi");
  for (const InstalledLibrary& copy :
       is_mpi ? std::vector<InstalledLibrary>() : replay.providers().named(":" + name)) {
    const std::string option =
        option_needed(replay, family_of_file(*copy.file, copy.path), problem.item.span);
    fixes.push_back(other_subfolder(replay, problem, folder_of(copy.path)));
    if (family == nullptr && editor.environment_behind(problem.item.span) != nullptr) continue;
    if (option.empty()) propose_variable(replay, problem.item.span, problem.path, copy.path, fixes);
    by_path.push_back({.summary = "write " + copy.path,
                       .edits = {editor.replace(problem.item.span, {copy.path})},
                       .needs_option = option,
                       .brings_libraries = true});
  }
  // A BLAS of several files is replaced as one, so that they all come from one install.
  if (!comes_in_parts(family)) append(fixes, by_path);
  append(fixes, substitutes(replay, problem, family));
  return fixes;
}

Fixes fixes_for_library(Replay& replay, const InputProblem& problem, const Family* family) {
  const Argument* dead = dead_folder_for(replay, problem.item.span);
  Fixes fixes;
  for (const InstalledLibrary& copy : problem.item.name.starts_with("mpi")
                                          ? std::vector<InstalledLibrary>()
                                          : replay.providers().named(problem.item.name)) {
    const std::string folder = folder_of(copy.path);
    const Argument* replaced = base_name(folder) == "stubs" ? nullptr : dead;
    const std::string option = option_needed(replay, family_of_file(*copy.file, copy.path),
                                             replaced != nullptr ? replaced->span : Span());
    if (replaced != nullptr) {
      fixes.push_back({.summary = "correct the subfolder: it is " + folder,
                       .edits = {below_variable(replay, replaced->span, folder)}});
    }
    if (replaced != nullptr && option.empty())
      propose_variable(replay, replaced->span, replaced->text.substr(2), folder, fixes);
    const bool keep_word = replaced != nullptr && family == nullptr &&
                           Editor(replay).environment_behind(replaced->span) != nullptr;
    if (!keep_word) fixes.push_back(search_folder_fix(replay, problem.item, folder, replaced));
    if (!keep_word) fixes.back().needs_option = option;
  }
  append(fixes, substitutes(replay, problem, family));
  return fixes;
}

void note_run_time_copy(Replay& replay, const std::string& name, Finding& finding) {
  for (const std::string& folder : replay.providers().folders()) {
    const Strings files = replay.files().root().list(folder);
    const std::string* copy =
        find_first(files, [&](const std::string& file) { return file.starts_with("lib" + name + ".so."); });
    if (copy == nullptr || replay.files().root().exists(sformat("{}/lib{}.so", folder, name))) continue;
    finding.notes.push_back(sformat("{} is installed, but not lib{}.so, which its development package has",
                                    join_path(folder, *copy), name));
    return;
  }
}

void report(Replay& replay, const InputProblem& problem, Findings& findings) {
  const bool library = problem.kind == InputProblem::Kind::LibraryNotFound;
  const Family* family = family_of_item(problem.item);
  const Argument* dead = library ? dead_folder_for(replay, problem.item.span) : nullptr;
  const Span path_word = dead != nullptr ? dead->span : problem.item.span;
  const Reference* variable = Editor(replay).environment_behind(path_word);
  const bool unset = variable != nullptr && !variable->origin;
  // The files of one family, or behind one variable, are missing for one reason.
  const std::string subject = unset                                             ? variable->name
                              : family != nullptr && family->role == Role::Blas ? std::string(family->id)
                                                                                : problem.item.spelling();
  if (Finding* same = finding_about(findings, subject)) {
    add_once(same->files, problem.item.spelling());
    same->culprits = same->files;
    return;
  }
  Finding finding{.rule = library && !unset ? "library-not-found" : "path-missing",
                  .message = library ? sformat("`{}` matches no file in the folders that the linker searches",
                                               problem.item.spelling())
                                     : problem.path + " does not exist",
                  .span = unset ? variable->span : problem.item.span,
                  .advice = family != nullptr ? install_advice(*family)
                                              : "install it, or name its folder with `--search DIR`",
                  .files = {problem.item.spelling()},
                  .subject = subject,
                  .blame = problem.item.span,
                  .candidates = [&replay, problem, family, library] {
                    return library ? fixes_for_library(replay, problem, family)
                                   : fixes_for_file(replay, problem, family);
                  }};
  if (dead != nullptr) finding.notes.push_back(sformat("the folder of `{}` does not exist", dead->text));
  if (library) note_run_time_copy(replay, problem.item.name, finding);
  if (!library && problem.path.ends_with(".o")) finding.advice = "compile it first, or correct its path";
  if (unset) {
    finding.message = sformat("{} is not set, so {}", variable->name, finding.message);
    finding.advice = sformat("a `module load` was probably forgotten; or set {}", variable->name);
  }
  findings.push_back(std::move(finding));
}

/// make creates lib/ARCH and bin/ARCH, and no other folder.
void check_output_folders(Replay& replay, TreeBuild& tree, Findings& findings) {
  if (tree.path_of("TOPdir") != tree.top() || tree.makefile().value_of("ARCH") != tree.name()) return;
  const Editor editor(replay);
  for (const auto& [variable, made, usual] : {std::tuple{"HPLlib", "lib", "$(TOPdir)/lib/$(ARCH)/libhpl.a"},
                                              {"BINdir", "bin", "$(TOPdir)/bin/$(ARCH)"}}) {
    const std::string path = tree.path_of(variable);
    const std::string folder = made == std::string_view("lib") ? folder_of(path) : path;
    if (folder == sformat("{}/{}/{}", tree.top(), made, tree.name()) ||
        replay.machine().root().is_folder(folder)) {
      continue;
    }
    findings.push_back(
        {.rule = "path-missing",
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
  findings.push_back({.rule = "path-missing",
                      .message = sformat("the output goes in {}, which does not exist", folder),
                      .span = outputs.empty() ? Span() : outputs.back()->span,
                      .advice = "create that folder",
                      .files = {folder},
                      .subject = "output"});
}

void check(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  if (replay.tree() != nullptr) check_output_folders(replay, *replay.tree(), findings);
  if (replay.hpl() == nullptr) check_output_of_command(replay, findings);
  for (const InputProblem& problem : replay.link()->problems) {
    // The runtimes that the user did not name come with the compiler.
    const bool symptom = !problem.item.span && !replay.driver()->driver.tool_exists &&
                         problem.kind == InputProblem::Kind::LibraryNotFound;
    if (is_absent(problem) && !symptom) report(replay, problem, findings);
  }
}

}  // namespace

extern const RuleFamily kMissingInput{check, kTexts};

}  // namespace rules
