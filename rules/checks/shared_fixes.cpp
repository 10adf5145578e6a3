#include "rules/checks/shared_fixes.h"

#include "rules/knowledge/hpl.h"
#include "rules/subject/tree_build.h"

namespace rules {

namespace {

/// Whether a library with no run path of its own needs another that only its folder has.
bool needs_its_neighbours(Replay& replay, const std::string& folder, const std::string& name) {
  FileSet& files = replay.loader().files();
  const File& library = files.open(join_path(folder, name));
  if (!library.binary || library.binary->dynamic.rpath || library.binary->dynamic.runpath) return false;
  const Strings& needed = library.binary->dynamic.needed;
  return std::any_of(needed.begin(), needed.end(), [&](const std::string& other) {
    return files.open(join_path(folder, other)).binary &&
           !contains(replay.link()->output->dynamic.needed, other) &&
           replay.loader().search(*replay.load(), 0, other).file == nullptr;
  });
}

}  // namespace

Fix search_folder_fix(Replay& replay, const LinkItem& library, const std::string& folder,
                      const Argument* replaced) {
  const Editor editor(replay);
  const std::string flag = "-L" + folder;
  if (replaced == nullptr) {
    return {.summary = sformat("add `{}`", flag),
            .edits = {editor.replace(library.span, {flag, library.spelling()})},
            .brings_libraries = true};
  }
  // The library is written anew, unchanged, so that this fix answers for its run path too.
  return {.summary = sformat("write `{}` in place of `{}`", flag, replaced->text),
          .edits = {editor.replace(replaced->span, {flag}),
                    {library.span, std::string(replay.subject().sources.text_of(library.span))}},
          .brings_libraries = true};
}

Fixes run_path_fixes(Replay& replay, const std::string& name, const std::string& folder) {
  if (replay.link() == nullptr || !replay.options().run_paths || has_text(folder, ":")) return {};
  const Editor editor(replay);
  const Words& present = replay.link()->line.run_paths;
  const auto fix = [&](const Strings& more) {
    Strings words = editor.for_linker({"-rpath", folder});
    append(words, more);
    std::string text = editor.spell(words);
    // A folder of the tree is written so that the file still works when the tree has moved.
    if (const TreeBuild* tree = replay.tree(); tree != nullptr && is_inside(folder, tree->top()) &&
                                               replay.hpl()->makefile().value_of("TOPdir") == tree->top()) {
      text = replace_all(text, tree->top(), "$(TOPdir)");
    }
    Edit edit = editor.add_libraries(words);
    edit.replacement = replace_all(edit.replacement, editor.spell(words), text);
    return Fix{.summary = sformat("add the run path `{}`", text), .edits = {edit}};
  };
  Fixes fixes;
  if (!contains(texts_of(present), folder)) fixes.push_back(fix({}));
  if (!present.empty() && present[0].span) {
    const Strings words = editor.for_linker({"-rpath", folder});
    const Argument* first = find_first(replay.command()->arguments, [&](const Argument& argument) {
      return argument.span && has_text(argument.text, "-rpath");
    });
    if (first != nullptr) {
      fixes.push_back({.summary = sformat("put the run path `{}` first", join(words)),
                       .edits = {editor.insert_before(first->span, editor.spell(words))}});
    }
  }
  // RUNPATH serves only the program's own libraries. RPATH also serves theirs, and comes before
  // LD_LIBRARY_PATH.
  const LoadedObject* loaded = replay.load()->named(name);
  const bool shadowed = loaded != nullptr && loaded->found_by == FoundBy::LibraryPath;
  fixes.insert(shadowed || needs_its_neighbours(replay, folder, name) ? fixes.begin() : fixes.end(),
               fix(editor.for_linker({"--disable-new-dtags"})));
  Strings direct = editor.for_linker({"--push-state", "--no-as-needed"});
  direct.push_back(replay.sysroot() + join_path(folder, name));
  append(direct, editor.for_linker({"--pop-state"}));
  fixes.push_back(fix(direct));
  return fixes;
}

Fixes respell_blas_calls(Replay& replay, const std::string& symbol) {
  const Editor editor(replay);
  const std::string define = define_for_spelling(symbol);
  if (define.empty()) return {};
  const bool cblas = symbol.starts_with("cblas_");
  Fix fix;
  Strings removed;
  bool present = define == "-DAdd_";  // That is the default.
  for (const Argument* argument : replay.hpl()->compile().matching(kSpellingDefines)) {
    if (cblas || argument->text.starts_with(define)) continue;
    const bool takes_place = argument->text != "-DHPL_CALL_CBLAS" && removed.empty();
    fix.edits.push_back(editor.replace(argument->span, takes_place ? Strings{define} : Strings()));
    removed.push_back(argument->text);
    present = present || takes_place;
  }
  if (!present && !replay.hpl()->compile().has(define))
    fix.edits.push_back(editor.add_compile_flags({define}, cblas ? "HPL_OPTS" : "F2CDEFS"));
  fix.summary = removed.empty() ? sformat("add `{}`", define)
                                : sformat("compile with `{}`, not `{}`", define, join(removed));
  return {fix};
}

}  // namespace rules
