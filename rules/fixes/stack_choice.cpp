#include "rules/fixes/stack_choice.h"

#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/support/path.h"
#include "rules/fixes/shared_fixes.h"

namespace rules {
namespace {

const Family* family_from_option(Replay& replay, Role role) {
  const std::string& choice = role == Role::Mpi ? replay.options().mpi : replay.options().blas;
  if (role != Role::Mpi && role != Role::Blas) return nullptr;
  if (!choice.starts_with('/')) return family_with_id(choice);
  if (role == Role::Mpi) {
    const std::vector<MpiInstall> installs =
        find_mpi_installs(replay.machine(), replay.options().sysroot, host_target());
    return installs.empty() ? nullptr : installs[0].family;
  }
  for (const Provider& provider : replay.providers().of_role(role, {})) {
    if (is_inside(provider.path(), choice)) return provider.family;
  }
  return nullptr;
}

/// The compilers and the linker, each once.
std::vector<Word> driver_words(Replay& replay) {
  std::vector<Word> words;
  for (const BuildTool& tool : replay.build().tools()) {
    const bool repeated =
        find_first(words, [&](const Word& word) { return word.span == tool.command.tool.span; }) != nullptr;
    if (tool.job != BuildTool::Job::Other && !repeated) words.push_back(tool.command.tool);
  }
  return words;
}

bool is_wrapper(const std::string& tool) { return dialect_of(tool) == Dialect::MpiWrapper; }

const Family* family_of_wrapper_word(Replay& replay, const Word& tool) {
  if (!is_wrapper(tool.text)) return nullptr;
  const Command& cc = replay.build().tools().front().command;
  return family_of_wrapper(replay.machine(), find_program(tool.text, cc.environment, cc.folder).value_or(""));
}

const Family* family_in_subject(Replay& replay, Role role) {
  const auto of_role = [&](const Family* family) { return family != nullptr && family->role == role; };
  for (const Word& tool : role == Role::Mpi ? driver_words(replay) : std::vector<Word>()) {
    if (const Family* family = family_of_wrapper_word(replay, tool)) return family;
    if (const Family* family = family_hinted_by(tool.text, role)) return family;
  }
  const std::vector<const Argument*> arguments = replay.arguments("*");
  for (const Argument* argument : arguments) {
    // -lblas is whichever BLAS the system provides.
    if (const Family* family = family_of_word(argument->text); of_role(family) && family->id != "reference")
      return family;
    if (role == Role::Blas && matches_any("-mkl -mkl=* -qmkl*", argument->text)) return family_with_id("mkl");
  }
  const Editor& editor = replay.editor();
  for (const Argument* argument : arguments) {
    const bool names_library = role == Role::Mpi && base_name(argument->text).starts_with("libmpi");
    if (!argument->span || (!matches_any("-L* -I*", argument->text) && !names_library)) continue;
    const Reference* variable = editor.environment_behind(argument->span);
    const std::string own_tree =
        replay.subject().path.empty() ? replay.subject().folder : folder_of(replay.subject().path);
    if (const Family* family = family_hinted_by(
            replace_all(argument->text, own_tree, "") + (variable != nullptr ? " " + variable->name : ""),
            role)) {
      return family;
    }
  }
  if (role == Role::Mpi || replay.link() == nullptr) return nullptr;
  for (const LinkInput& input : replay.link()->inputs) {
    if (const Family* family =
            input.item.span && !input.indirect ? family_of_file(*input.file, input.path) : nullptr;
        of_role(family)) {
      return family;
    }
  }
  return nullptr;
}

bool is_mpi_word(Replay& replay, const Argument& argument) {
  const Family* family = family_of_word(argument.text);
  if ((family != nullptr && family->role == Role::Mpi) ||
      matches_any("libmpi[._]* libmpl.* libopa.*", library_named_by(argument.text))) {
    return true;
  }
  if (!matches_any("-I* -L* -Wl,-rpath,*", argument.text)) return false;
  const std::vector<const Reference*> references = replay.editor().references_under(argument.span);
  const std::string folder = replay.editor().variable_for(Setting::MpiFolder);
  return family_hinted_by(base_name(argument.text), Role::Mpi) != nullptr ||
         matches_any("*mpi*/lib *mpi*/include *mpi*/include/*", argument.text) ||
         std::any_of(references.begin(), references.end(),
                     [&](const Reference* reference) { return reference->name == folder; });
}

/// The first of the spans gets the words, and the others go.
void replace_words(const Editor& editor, const std::vector<Span>& spans, const Strings& words,
                   std::vector<Edit>& edits) {
  for (const Span& span : spans)
    edits.push_back(editor.replace(span, &span == spans.data() ? words : Strings()));
}

Fix use_mpi(Replay& replay, const MpiInstall& install) {
  const Editor& editor = replay.editor();
  Fix fix{.needs_option = option_needed(replay, install.family)};
  Strings changes;
  for (const Word& tool : driver_words(replay)) {
    if (!is_wrapper(tool.text) ||
        (family_of_wrapper_word(replay, tool) == install.family && !replay.options().mpi.starts_with('/'))) {
      continue;
    }
    fix.edits.push_back(editor.replace(tool.span, {wrapper_like(tool.text, install)}));
    changes.push_back(sformat("`{}`", wrapper_like(tool.text, install)));
  }
  std::vector<Span> includes;
  std::vector<Span> libraries;
  for (const Argument* argument : replay.arguments("*")) {
    if (!argument->span || !is_mpi_word(replay, *argument)) continue;
    const bool for_compiler =
        argument->text.starts_with("-I") || editor.holds(Setting::MpiIncludes, argument->span);
    add_once(for_compiler ? includes : libraries, argument->span);
    if (fix.needs_option.empty()) fix.needs_option = option_needed(replay, install.family, argument->span);
  }
  const bool compiles = !replay.build().compiles().empty() || !includes.empty();
  const Strings compile_flags = compiles && !is_wrapper(driver_words(replay)[0].text)
                                    ? mpi_compile_flags(replay.machine(), install)
                                    : Strings();
  const Strings link_flags =
      is_wrapper(replay.command()->tool.text) ? Strings() : mpi_link_flags(replay.machine(), install);
  replace_words(editor, includes, compile_flags, fix.edits);
  replace_words(editor, libraries, link_flags, fix.edits);
  if (includes.empty() && !compile_flags.empty())
    fix.edits.push_back(editor.add(Setting::MpiIncludes, compile_flags));
  if (libraries.empty() && !link_flags.empty())
    fix.edits.push_back(editor.add(Setting::MpiLibraries, link_flags));
  for (const Strings& flags : {compile_flags, link_flags}) {
    if (!flags.empty()) changes.push_back(sformat("`{}`", join(flags)));
  }
  fix.summary = changes.empty()
                    ? sformat("remove the MPI paths: the compiler wrapper brings {}", install.family->name)
                    : sformat("use the installed {}: {}", install.family->name, join(changes, " and "));
  fix.brings_libraries = true;
  return fix;
}

}  // namespace

const Family* chosen_family(Replay& replay, Role role) {
  const Family* family = family_from_option(replay, role);
  return family != nullptr ? family : family_in_subject(replay, role);
}

std::vector<Provider> providers_for(Replay& replay, SymbolOwner owner, const Strings& symbols) {
  const Providers& installed = replay.providers();
  std::vector<Provider> found = owner.family != nullptr ? installed.of_family(*owner.family, symbols)
                                                        : installed.of_role(owner.role, symbols);
  if (owner.role == Role::Other) return found;
  const bool wide = wants_wide_integers(replay).value_or(false);
  std::erase_if(found, [&](const Provider& provider) {
    return owner.role == Role::Blas &&
           has_wide_integers(*provider.libraries[0].file, provider.path()) != wide;
  });
  const Family* chosen = chosen_family(replay, owner.role);
  const std::string& option = replay.options().blas;
  if (owner.role == Role::Blas && !option.empty()) {
    std::erase_if(found, [&](const Provider& provider) {
      return provider.family != chosen || (option.starts_with('/') && !is_inside(provider.path(), option));
    });
  }
  std::stable_partition(found.begin(), found.end(),
                        [&](const Provider& provider) { return provider.family == chosen; });
  return found;
}

Strings link_words(Replay& replay, const Provider& provider) {
  const LinkResult& link = *replay.link();
  Strings folder_words;
  Strings words;
  for (const InstalledLibrary& library : provider.libraries) {
    // What -l would find as the line stands: this file, another, or none.
    const File* found = nullptr;
    for (const Word& folder : link.line.library_folders) {
      for (const char* suffix : {".so", ".a"}) {
        const File& file = replay.files().open(
            join_path(link.folder, sformat("{}/lib{}{}", folder.text, library.name, suffix)));
        const bool usable = file.exists() &&
                            (file.kind == File::Kind::Other || file.content_target() == link.target) &&
                            !(link.line.static_output && file.binary);
        if (found == nullptr && usable) found = &file;
      }
    }
    const bool shadowed = library.file != nullptr && found != nullptr && found != library.file;
    // A -L into a sysroot would also put its libc.so first, whose absolute links lead out of it.
    const bool by_path =
        shadowed || (library.file != nullptr && found == nullptr && !replay.sysroot().empty());
    if (library.file != nullptr && found == nullptr && !by_path)
      add_once(folder_words, "-L" + folder_of(library.path));
    words.push_back(by_path ? library.path : "-l" + library.name);
  }
  const auto archives = std::count_if(
      provider.libraries.begin(), provider.libraries.end(),
      [](const InstalledLibrary& library) { return library.file != nullptr && library.file->archive; });
  if (archives > 1 && dialect_of(replay.command()->tool.text) != Dialect::Nvcc) {
    words.insert(words.begin(), for_linker(replay, {"--start-group"})[0]);
    append(words, for_linker(replay, {"--end-group"}));
  }
  append(folder_words, words);
  return folder_words;
}

std::string option_needed(Replay& replay, const Family* family, Span replaced) {
  if (family == nullptr) return {};
  const bool is_cuda = family->in_cuda_toolkit;
  if (family->role != Role::Blas && family->role != Role::Mpi && !is_cuda) return {};
  const Options& options = replay.options();
  if (!(is_cuda ? options.cuda : family->role == Role::Mpi ? options.mpi : options.blas).empty()) return {};
  const Family* chosen = is_cuda ? family : family_in_subject(replay, family->role);
  if ((chosen == nullptr || chosen == family) && replay.editor().environment_behind(replaced) == nullptr)
    return {};
  return is_cuda ? "--cuda DIR" : sformat("--{} {}", family->role == Role::Mpi ? "mpi" : "blas", family->id);
}

Fixes blas_replacements(Replay& replay, const Strings& symbols, const std::string& folder) {
  const Editor& editor = replay.editor();
  std::vector<Span> spans;
  std::vector<Span> dead_folders;
  for (const Argument& argument : replay.command()->arguments) {
    const Family* family = family_of_word(argument.text);
    const bool threading_layer = family != nullptr && family->id == "iomp" && !spans.empty();
    if (argument.span && family != nullptr && (family->role == Role::Blas || threading_layer))
      add_once(spans, argument.span);
    const bool dead =
        argument.text.starts_with("-L") &&
        !replay.files().root().is_folder(join_path(replay.command()->folder, argument.text.substr(2)));
    if (dead && editor.holds(Setting::BlasLibraries, argument.span) &&
        !to_lower(argument.text).contains("cuda")) {
      dead_folders.push_back(argument.span);
    }
  }
  Fixes fixes;
  for (const Provider& provider : providers_for(replay, {Role::Blas}, symbols)) {
    if (!is_inside(provider.path(), folder)) continue;
    const Strings words = link_words(replay, provider);
    Fix fix{.summary = sformat("link {}{}: `{}`", provider.family->name, spans.empty() ? "" : " instead",
                               join(words)),
            .needs_option = option_needed(replay, provider.family),
            .brings_libraries = true};
    replace_words(editor, spans, words, fix.edits);
    replace_words(editor, dead_folders, {}, fix.edits);
    for (const Edit& edit : fix.edits) {
      if (fix.needs_option.empty()) fix.needs_option = option_needed(replay, provider.family, edit.span);
    }
    if (spans.empty()) fix.edits.push_back(editor.add(Setting::BlasLibraries, words));
    fixes.push_back(std::move(fix));
  }
  return fixes;
}

Fixes mpi_replacements(Replay& replay) {
  Build& build = replay.build();
  const Target target = build.target() ? build.target() : replay.link()->target;
  const std::string sysroot = build.target() ? build.sysroot() : replay.sysroot();
  Fixes fixes;
  for (const MpiInstall& install : find_mpi_installs(replay.machine(), sysroot, target))
    fixes.push_back(use_mpi(replay, install));
  return fixes;
}

}  // namespace rules
