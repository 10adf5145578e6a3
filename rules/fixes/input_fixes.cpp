#include "rules/fixes/input_fixes.h"
#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/support/path.h"
#include "rules/fixes/install_advice.h"
#include "rules/fixes/shared_fixes.h"
#include "rules/fixes/stack_choice.h"

namespace rules {
namespace {

/// The variable in which a person would correct the path: `$(MPdir)/lib/libmpi.a` is mended in MPdir.
void propose_variable(Replay& replay, Span word, const std::string& wrong, const std::string& right,
                      Fixes& fixes) {
  const Editor& editor = replay.editor();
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
  const std::vector<const Reference*> references = replay.editor().references_under(word);
  const std::string prefix(references.empty() ? "" : trim(references[0]->value));
  if (prefix.empty() || !is_inside(right, prefix)) return {};
  return {{word.file, references[0]->span.end, word.end},
          right == prefix ? "" : replay.editor().spell({right.substr(prefix.size())})};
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

Fixes substitutes(Replay& replay, const InputProblem& problem, const Family* family) {
  const std::string name = problem.item.kind == LinkItem::Kind::Library ? "lib" + problem.item.name + ".so"
                                                                        : base_name(problem.item.name);
  if ((family != nullptr && family->role == Role::Mpi) || name.starts_with("libmpi"))
    return mpi_replacements(replay);
  if (family != nullptr && family->role == Role::Blas) return blas_replacements(replay, blas_calls(replay));
  return {};
}

/// A word from another machine often names something that nothing needs here. Without a GPU library the link
/// might succeed too, but the program would no longer use the GPU.
Fixes drop_leftover(Replay& replay, const InputProblem& problem, const Family* family) {
  const bool for_gpu = family != nullptr && (family->role == Role::GpuBlas || family->in_cuda_toolkit);
  if (for_gpu) return {};
  const bool long_gone =
      matches_any("libg2c.* libguide.* libf2c.*", library_named_by(problem.item.spelling()));
  // On a command, a missing file is more likely one that has yet to be built.
  if (!long_gone && (replay.build().compiles().empty() || !replay.build().has_all_objects())) return {};
  const Edit removal = replay.editor().remove(problem.item.span);
  const std::vector<UndefinedSymbol>& undefined = replay.link()->undefined;
  const auto needs = [&](const auto& test) {
    return std::ranges::any_of(
        undefined, [&](const UndefinedSymbol& symbol) { return test(owner_of_symbol(symbol.name)); });
  };
  if (long_gone) return {{.summary = "remove it: that runtime is long gone", .edits = {removal}}};
  if (needs([&](const SymbolOwner& owner) { return !owner.known() || owner.is_supplied_by(family); }))
    return {};
  if (family != nullptr || !needs([](const SymbolOwner& owner) { return owner.role == Role::Blas; })) {
    const bool is_the_blas = family != nullptr && family->role == Role::Blas && family->id != "reference";
    return {{.summary = "remove it, since nothing needs it",
             .edits = {removal},
             .needs_option = is_the_blas && replay.options().blas.empty() ? "--blas NAME" : ""}};
  }
  // It may be the user's own BLAS, so it gives way only to one that they ask for.
  Fixes fixes = blas_replacements(replay, blas_calls(replay));
  for (Fix& fix : fixes) {
    fix.summary = "remove it, and " + fix.summary;
    fix.edits.push_back(removal);
    if (replay.options().blas.empty()) fix.needs_option = "--blas NAME";
  }
  return fixes;
}

}  // namespace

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

Fixes fixes_for_missing_file(Replay& replay, const InputProblem& problem) {
  const Family* family = family_of_word(problem.item.spelling());
  const Editor& editor = replay.editor();
  const std::string name = base_name(problem.path);
  if (name == "libhpl.a" && replay.build().make() != nullptr)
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
  // Another distribution keeps the system's libraries elsewhere, and -l finds them in any.
  if (const std::string stem(between(name, "lib", "."));
      matches_any("/usr/lib* /lib*", problem.path) && family != nullptr && family->role == Role::Other)
    fixes.push_back({.summary = sformat("write `-l{}`", stem),
                     .edits = {editor.replace(problem.item.span, {"-l" + stem})},
                     .brings_libraries = true});
  // A BLAS of several files is replaced as one, so that they all come from one install.
  if (!comes_in_parts(family)) append(fixes, by_path);
  append(fixes, substitutes(replay, problem, family));
  append(fixes, drop_leftover(replay, problem, family));
  return fixes;
}

Fixes fixes_for_missing_library(Replay& replay, const InputProblem& problem) {
  const Family* family = family_of_word(problem.item.spelling());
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
                           replay.editor().environment_behind(replaced->span) != nullptr;
    if (!keep_word) fixes.push_back(search_folder_fix(replay, problem.item, folder, replaced));
    if (!keep_word) fixes.back().needs_option = option;
  }
  append(fixes, substitutes(replay, problem, family));
  append(fixes, drop_leftover(replay, problem, family));
  return fixes;
}

std::string how_to_get(Replay& replay, const InputProblem& problem) {
  const Family* family = family_of_word(problem.item.spelling());
  if (family == nullptr) return "install it, or name its folder with `--search DIR`";
  // libcblas.a or liblapack.a belongs to the BLAS that the rest of the line names.
  if (const Family* chosen = family->id == "reference" ? chosen_family(replay, Role::Blas) : nullptr)
    family = chosen;
  const std::vector<Provider> installed = replay.providers().of_family(*family, {});
  if (installed.empty()) return how_to_install(replay, *family);
  return sformat("{} is installed without this file; link {}", family->name, installed[0].path());
}

Fixes other_copies(Replay& replay, const InputProblem& problem, const std::string& bad_path) {
  const bool library = problem.item.kind == LinkItem::Kind::Library;
  const Argument* folder_word = find_first(replay.command()->arguments, [&](const Argument& argument) {
    return argument.span && argument.text.starts_with("-L") &&
           tidy_path(argument.text.substr(2)) == tidy_path(folder_of(bad_path));
  });
  const std::string name = library ? problem.item.name : ":" + base_name(problem.item.name);
  // lib and lib64 stand side by side.
  const std::string above = folder_of(folder_of(tidy_path(join_path(replay.link()->folder, bad_path))));
  Strings folders;
  for (const char* sibling : {"lib64", "lib", "lib32", "intel64", "ia32"})
    folders.push_back(join_path(above, sibling));
  append(folders, replay.providers().folders());
  Fixes fixes;
  for (const InstalledLibrary& copy : Providers(replay.files(), folders, replay.link()->target).named(name)) {
    fixes.push_back(library ? search_folder_fix(replay, problem.item, folder_of(copy.path), folder_word)
                            : Fix{.summary = "write " + copy.path,
                                  .edits = {replay.editor().replace(problem.item.span, {copy.path})},
                                  .brings_libraries = true});
    const Span replaced = !library ? problem.item.span : folder_word != nullptr ? folder_word->span : Span();
    // Beside the wrong folder it is the same install, whatever names it.
    if (!is_inside(copy.path, above))
      fixes.back().needs_option = option_needed(replay, family_of_file(*copy.file, copy.path), replaced);
  }
  return fixes;
}

}  // namespace rules
