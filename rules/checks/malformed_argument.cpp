#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"

namespace rules {

const Rule kMalformedArgument{
    "malformed-argument", "A word of a command lacks its option, or has the wrong one.",
    "A folder without `-I` and a library name without `-l` are taken for input files. `-L` with a file after "
    "it is accepted, and links nothing.",
    "Write `-I` or `-L` before a folder, `-l` before a library's name, and nothing before a file.",
    "Reinstalling the library that the message names."};

namespace {

bool is_compiled_with(Replay& replay, const Argument& word) {
  return std::ranges::any_of(replay.build().compiles(), [&](const CompileCommand& compile) {
    return std::ranges::any_of(compile.command.arguments,
                               [&](const Argument& other) { return other.span == word.span; });
  });
}

/// `-I$(LAinc)` with an empty LAinc takes the next word for its folder.
void check_bare_options(Replay& replay, Findings& findings) {
  for (const Argument* option : replay.arguments("-[IL]-* -[IL]*.c")) {
    const std::string written(replay.subject().sources.text_of(option->option_span));
    if (!option->option_span || finding_about(findings, written) != nullptr) continue;
    findings.push_back(
        {.rule = &kMalformedArgument,
         .severity = option->text.ends_with(".c") ? Severity::Error : Severity::Warning,
         .stage = option->text[1] == 'I' ? Stage::Compile : Stage::Link,
         .message = sformat("`{}` names no folder, so it takes `{}` for one", written, option->words[1]),
         .span = option->option_span,
         .subject = written,
         .candidates =
             offer({{.summary = "remove it", .edits = {replay.editor().remove(option->option_span)}}})});
  }
}

/// As the folder in `-Wl,-rpath /opt/lib` is, which only the linker can tell.
bool is_value_of_linker_option(Replay& replay, const Argument& word) {
  const LinkResult* link = replay.link();
  return link != nullptr && replay.command()->has(word.text) &&
         std::ranges::none_of(link->line.items, [&](const LinkItem& item) { return item.name == word.text; });
}

/// The word with the option that it lacks; empty if it is a proper input.
std::string as_meant(Replay& replay, const Argument& word) {
  const std::string path = join_path(replay.command()->folder, word.text);
  const FileType type = replay.machine().root().resolve(path).entry.type;
  const bool compiled = is_compiled_with(replay, word);
  if (type == FileType::Folder) return (compiled || word.text.contains("include") ? "-I" : "-L") + word.text;
  if (type != FileType::Missing) return {};
  if (compiled && word.text.contains('/') && !matches_any("*.a *.so *.o", word.text)) return "-I" + word.text;
  const std::string library = word.text.starts_with('l') && family_of_word("-" + word.text) != nullptr
                                  ? "-" + word.text
                                  : "-l" + word.text;
  return word.text.find_first_of("/.") == std::string::npos && family_of_word(library) != nullptr ? library
                                                                                                  : "";
}

}  // namespace

void check_bare_words(Replay& replay, Findings& findings) {
  check_bare_options(replay, findings);
  for (const Argument* word : replay.arguments("[!-]*")) {
    const std::string meant =
        word->span && word->kind == Argument::Kind::Input ? as_meant(replay, *word) : "";
    if (meant.empty() || finding_about(findings, word->text) != nullptr ||
        is_value_of_linker_option(replay, *word))
      continue;
    const std::string option = meant.substr(0, meant.size() - word->text.size());
    const std::string written(replay.subject().sources.text_of(word->span));
    // A compiler passes over a folder that exists, and only the linker stumbles on it.
    const bool harmless = replay.machine().root().exists(word->text) && !replay.command()->has(word->text);
    findings.push_back(
        {.rule = &kMalformedArgument,
         .severity = harmless ? Severity::Warning : Severity::Error,
         .stage = option == "-I" ? Stage::Compile : Stage::Link,
         .message = sformat("`{}` has no `{}` in front, so it is taken for an input file", word->text,
                            meant.substr(0, 2)),
         .span = word->span,
         .subject = word->text,
         .candidates = offer({{.summary = sformat("write `{}{}`", option, written),
                               .edits = {{word->span, option + written}},
                               .brings_libraries = true},
                              {.summary = "remove it", .edits = replace_everywhere(replay, *word, {})}})});
  }
}

}  // namespace rules
