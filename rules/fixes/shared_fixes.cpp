#include "rules/fixes/shared_fixes.h"

#include "linkcheck/knowledge/hpl.h"

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/path.h"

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

Strings for_linker(Replay& replay, const Strings& options) {
  const Dialect dialect = dialect_of(replay.driver()->driver.command.tool.text);
  if (dialect == Dialect::Linker) return options;
  if (dialect != Dialect::Nvcc && !join(options).contains(',')) return {"-Wl," + join(options, ",")};
  Strings words;
  for (const std::string& option : options) append(words, {"-Xlinker", option});
  return words;
}

Fix search_folder_fix(Replay& replay, const LinkItem& library, const std::string& folder,
                      const Argument* replaced) {
  const Editor& editor = replay.editor();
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
  if (replay.link() == nullptr || !replay.options().run_paths || folder.contains(':')) return {};
  const Editor& editor = replay.editor();
  const Words& present = replay.link()->line.run_paths;
  const auto fix = [&](const Strings& more) {
    Strings words = for_linker(replay, {"-rpath", folder});
    append(words, more);
    std::string text = editor.spell(words);
    // A folder of the tree is written so that the file still works when the tree has moved.
    if (const std::string top = editor.value_of("TOPdir"); top.starts_with('/') && is_inside(folder, top))
      text = replace_all(text, top, "$(TOPdir)");

    return Fix{.summary = sformat("add the run path `{}`", text),
               .edits = {editor.add_text(Setting::BlasLibraries, text, {})}};
  };
  Fixes fixes;
  if (!contains(texts_of(present), folder)) fixes.push_back(fix({}));
  if (!present.empty() && present[0].span) {
    const Strings words = for_linker(replay, {"-rpath", folder});
    const Argument* first = find_first(replay.command()->arguments, [&](const Argument& argument) {
      return argument.span && argument.text.contains("-rpath");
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
               fix(for_linker(replay, {"--disable-new-dtags"})));
  Strings direct = for_linker(replay, {"--push-state", "--no-as-needed"});
  direct.push_back(replay.sysroot() + join_path(folder, name));
  append(direct, for_linker(replay, {"--pop-state"}));
  fixes.push_back(fix(direct));
  return fixes;
}

std::function<Fixes()> offer_run_path(Replay& replay, const std::string& name, const std::string& copy) {
  return [&replay, name, folder = folder_of(copy)] { return run_path_fixes(replay, name, folder); };
}

std::string run_path_advice(const std::string& folder) {
  return sformat("relink with `-Wl,-rpath,{}`, or put {} on LD_LIBRARY_PATH", shell_quote(folder), folder);
}

void offer_better_copy(Replay& replay, const LoadedObject& loaded, const std::string& better,
                       Finding& finding) {
  finding.copies.push_back(better);
  finding.advice =
      sformat("load {} instead: put its folder first on the run path or LD_LIBRARY_PATH", better);
  finding.candidates = offer_run_path(replay, loaded.name, better);
}

Fixes respell_blas_calls(Replay& replay, const std::string& symbol) {
  const Editor& editor = replay.editor();
  const std::string define = define_for_spelling(symbol);
  if (define.empty() || replay.build().compiles().empty()) return {};
  const Command& compile = replay.build().compiles()[0].command;
  const bool cblas = symbol.starts_with("cblas_");
  Fix fix;
  Strings removed;
  bool present = define == "-DAdd_";  // That is the default.
  for (const Argument* argument : compile.matching(kSpellingDefines)) {
    if (cblas || argument->text.starts_with(define)) continue;
    const bool takes_place = !argument->text.starts_with("-DHPL_CALL") && removed.empty();
    fix.edits.push_back(editor.replace(argument->span, takes_place ? Strings{define} : Strings()));
    removed.push_back(argument->text);
    present = present || takes_place;
  }
  if (!present && !compile.has(define))
    fix.edits.push_back(editor.add(cblas ? Setting::Defines : Setting::BlasSpelling, {define}));
  fix.summary = removed.empty() ? sformat("add `{}`", define)
                                : sformat("compile with `{}`, not `{}`", define, join(removed));
  return {fix};
}

}  // namespace rules
