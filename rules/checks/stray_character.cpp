#include "linkcheck/knowledge/lookalikes.h"
#include "linkcheck/shell/shell.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kStrayCharacter{
    "stray-character",
    "A blank or carriage return at the end of a value splits a path in two, a path with a blank or quote in "
    "it is not quoted, or a pasted dash, quote or no-break space stands where a plain one was meant.",
    "make keeps the blanks between a value and the end of its line or its comment. With `ARCH = "
    "Linux ` the library becomes `lib/Linux /libhpl.a`, and "
    "ar complains about a folder. Web pages and word processors turn `-` into a dash and `\"` into "
    "curly quotes.",
    "Remove the blank, quote the path, or type the plain character.",
    "Studying ar's message about file formats: nothing is wrong with the objects."};

namespace {

void check_trailing_blanks(Replay& replay, Findings& findings) {
  const Sources& sources = replay.subject().sources;
  std::vector<Span> words;
  for (const BuildTool& tool : replay.build().tools()) words.push_back(tool.command.tool.span);
  for (const Argument* argument : replay.arguments("*")) words.push_back(argument->span);
  // A path that falls apart may stop make before any command is known.
  for (const char* name : {"CCFLAGS", "HPL_LIBS"}) words.push_back(replay.editor().value_span(name));
  std::vector<Span> seen;
  for (const Span word : words) {
    for (const Reference* reference : replay.editor().references_under(word)) {
      const std::string& text = sources.file(reference->span.file).text;
      const bool glued = reference->span.end < text.size() && !is_blank(text[reference->span.end]) &&
                         !std::string_view("#\\$,)}\"'").contains(text.substr(reference->span.end, 1));
      const Span blanks = reference->trailing_blanks;
      // A blank before a reference to an empty variable is in the middle of its line, and may be meant.
      const std::size_t next =
          blanks ? sources.file(blanks.file).text.find_first_not_of(" \t\r", blanks.end) : 0;
      const bool ends_line =
          blanks && (next == std::string::npos ||
                     std::string_view("\n#").contains(sources.file(blanks.file).text.substr(next, 1)));
      if (!glued || !ends_line || trim(reference->value).empty() || contains(seen, blanks)) continue;
      seen.push_back(blanks);
      const std::string owner(trim(between("\n" + sources.locate(blanks).line_text, "\n", "=")));
      findings.push_back(
          {.rule = &kStrayCharacter,
           .stage = Stage::Make,
           .message = sformat("the blank at the end of {} splits a path in two", owner),
           .span = blanks,
           .label = "make keeps this",
           .notes = {sformat("`{}` in line {} becomes `{}`, with the blank", sources.text_of(reference->span),
                             sources.locate(reference->span).line, reference->value)},
           .subject = owner,
           .candidates = offer({{.summary = "remove the blank", .edits = {{blanks, ""}}}})});
    }
  }
}

/// A file or folder may really have such a character in its name.
bool is_in_a_real_name(Replay& replay, const std::string& word, std::string_view character) {
  const std::size_t start = matches_any("-[LI]*", word) ? 2
                            : word.starts_with('-')     ? std::min(word.find('/'), word.size())
                                                        : 0;
  const std::string path = word.substr(start, word.find('/', word.rfind(character)) - start);
  return path.contains(character) &&
         replay.machine().root().exists(join_path(replay.command()->folder, path));
}

std::string plain_form_of(std::string_view pasted) {
  std::string plain(pasted);
  for (const Lookalike& lookalike : kLookalikes)
    plain = replace_all(plain, lookalike.pasted, lookalike.plain);
  return plain;
}

void check_lookalikes(Replay& replay, Findings& findings) {
  Words words{replay.command()->tool};
  for (const Argument* argument : replay.arguments("*")) words.push_back({argument->text, argument->span});
  for (const Word& word : words) {
    const Lookalike* first = find_first(
        kLookalikes, [&](const Lookalike& lookalike) { return word.text.contains(lookalike.pasted); });
    if (first == nullptr || !word.span) continue;
    if (matches_any("-D* -o*", word.text) || is_in_a_real_name(replay, word.text, first->pasted)) continue;
    const Span place = replay.editor().place_of(first->pasted, word.span);
    if (!place) continue;
    const Edit edit = replay.editor().retype(place, word.text, plain_form_of);
    findings.push_back(
        {.rule = &kStrayCharacter,
         .stage = Stage::Make,
         .message = sformat("`{}` holds {}", word.text, first->name),
         .span = place,
         .label = "probably pasted from a web page",
         .subject = word.text,
         .candidates = offer({{.summary = sformat("write `{}`", trim(edit.replacement)), .edits = {edit}}})});
  }
}

/// Backslashes where the name is written; if it comes from the environment, quotes round the variable.
Fix quoting(Replay& replay, const UnquotedPath& unquoted) {
  const Editor& editor = replay.editor();
  const Sources& sources = replay.subject().sources;
  const std::string name = "/" + make_quote(base_name(unquoted.path));
  const std::string escaped = "/" + make_quote(shell_escape(base_name(unquoted.path)));
  Fix fix{.summary = sformat("write `{}`", escaped)};
  for (const Span use : unquoted.uses) {
    const Span place = editor.place_of(name, use);
    const Reference* variable = editor.environment_behind(use);
    if (place || variable == nullptr) {
      fix.edits.push_back({place, replace_all(sources.text_of(place), name, escaped)});
    } else {
      const std::string written(sources.text_of(variable->span));
      fix.edits.push_back({variable->span, variable->value.contains("'")
                                               ? sformat(R"('$(subst ','\'',{})')", written)
                                               : sformat("'{}'", written)});
      fix.summary = sformat("write `{}`", fix.edits.back().replacement);
    }
  }
  return fix;
}

void check_unquoted_paths(Replay& replay, Findings& findings) {
  for (const UnquotedPath& unquoted : replay.build().unquoted_paths()) {
    findings.push_back(
        {.rule = &kStrayCharacter,
         .stage = Stage::Make,
         .message = sformat("the shell takes {} apart at a blank or sign in its name", unquoted.path),
         .span = unquoted.uses[0],
         .label = "not quoted",
         .advice = "quote it, or reach it through a link with a plain name",
         .files = {unquoted.path},
         .subject = unquoted.path,
         .candidates = offer({quoting(replay, unquoted)})});
  }
}

}  // namespace

void check_characters(Replay& replay, Findings& findings) {
  check_unquoted_paths(replay, findings);
  check_trailing_blanks(replay, findings);
  if (replay.command() != nullptr) check_lookalikes(replay, findings);
}

Finding carriage_return_in(const std::string& script, const std::string& required) {
  return {.rule = &kStrayCharacter,
          .stage = Stage::Load,
          .message = sformat(
              "the `#!` line of {} ends in a carriage return, which Linux takes for part of its last word",
              script),
          .advice = sformat("convert its line ends, as `sed -i 's/\\r$//' {}` does", shell_quote(script)),
          .files = {script},
          .subject = script,
          .location = {required}};
}

}  // namespace rules
