// Characters that cannot be seen, or look like others.
#include "linkcheck/shell/shell.h"
#include "rules/checks/check.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"stray-character",
             "A blank or carriage return at the end of a value splits a path in two, or a pasted dash, quote "
             "or no-break space stands where a plain one was meant.",
             "make keeps the blanks between a value and the end of its line or its comment. With `ARCH = "
             "Linux ` the library becomes `lib/Linux /libhpl.a`, and "
             "ar complains about a folder. Web pages and word processors turn `-` into a dash and `\"` into "
             "curly quotes.",
             "Remove the blank, or type the plain character.",
             "Studying ar's message about file formats: nothing is wrong with the objects."}};

struct Lookalike {
  std::string_view pasted;
  std::string_view plain;
  std::string_view name;
};
constexpr auto kLookalikes = std::to_array<Lookalike>({{"\u2010", "-", "a typographic hyphen"},
                                                       {"\u2011", "-", "a no-break hyphen"},
                                                       {"\u2013", "-", "an en dash"},
                                                       {"\u2014", "--", "an em dash"},
                                                       {"\u2212", "-", "a minus sign"},
                                                       {"\u2018", "'", "a curly quote"},
                                                       {"\u2019", "'", "a curly quote"},
                                                       {"\u201c", "\"", "a curly quote"},
                                                       {"\u201d", "\"", "a curly quote"},
                                                       {"\u00a0", " ", "a no-break space"},
                                                       {"\u200b", "", "a zero-width space"},
                                                       {"\r", "", "a carriage return"}});

void check_trailing_blanks(Replay& replay, Findings& findings) {
  const Sources& sources = replay.subject().sources;
  Makefile& makefile = replay.hpl()->makefile();
  std::vector<Span> words{replay.command()->tool.span, replay.hpl()->compile().tool.span};
  for (const Argument* argument : replay.arguments("*")) words.push_back(argument->span);
  std::vector<Span> seen;
  for (const Span word : words) {
    for (const Reference* reference : makefile.references_under(word)) {
      const std::string& text = sources.file(reference->span.file).text;
      const bool glued = reference->span.end < text.size() && !is_blank(text[reference->span.end]) &&
                         !has_text("#\\$,)}\"'", text.substr(reference->span.end, 1));
      const Span blanks = reference->trailing_blanks;
      // A blank before a reference to an empty variable is in the middle of its line, and may be meant.
      const std::size_t next =
          blanks ? sources.file(blanks.file).text.find_first_not_of(" \t\r", blanks.end) : 0;
      const bool ends_line = blanks && (next == std::string::npos ||
                                        has_text("\n#", sources.file(blanks.file).text.substr(next, 1)));
      if (!glued || !ends_line || trim(reference->value).empty() || contains(seen, blanks)) continue;
      seen.push_back(blanks);
      const std::string owner(trim(between("\n" + sources.locate(blanks).line_text, "\n", "=")));
      findings.push_back(
          {.rule = "stray-character",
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
  return has_text(path, character) &&
         replay.machine().root().exists(join_path(replay.command()->folder, path));
}

void check_lookalikes(Replay& replay, Findings& findings) {
  const Sources& sources = replay.subject().sources;
  Words words{replay.command()->tool};
  for (const Argument* argument : replay.arguments("*")) words.push_back({argument->text, argument->span});
  for (const Word& word : words) {
    const Lookalike* first = find_first(
        kLookalikes, [&](const Lookalike& lookalike) { return has_text(word.text, lookalike.pasted); });
    if (first == nullptr || !word.span) continue;
    if (matches_any("-D* -o*", word.text) || is_in_a_real_name(replay, word.text, first->pasted)) continue;
    std::vector<Span> places{word.span};
    for (const Reference* reference : replay.hpl() != nullptr
                                          ? replay.hpl()->makefile().references_under(word.span)
                                          : std::vector<const Reference*>()) {
      places.push_back(Editor(replay).value_span(reference->name));
    }
    const Span* place =
        find_first(places, [&](Span span) { return has_text(sources.text_of(span), first->pasted); });
    if (place == nullptr) continue;
    std::string plain(replay.hpl() != nullptr ? sources.text_of(*place) : word.text);
    for (const Lookalike& lookalike : kLookalikes)
      plain = replace_all(plain, lookalike.pasted, lookalike.plain);
    const Edit edit =
        replay.hpl() != nullptr ? Edit{*place, plain} : Editor(replay).replace(*place, split_quoted(plain));
    findings.push_back(
        {.rule = "stray-character",
         .stage = Stage::Make,
         .message = sformat("`{}` holds {}", word.text, first->name),
         .span = *place,
         .label = "probably pasted from a web page",
         .subject = word.text,
         .candidates = offer({{.summary = sformat("write `{}`", trim(plain)), .edits = {edit}}})});
  }
}

void check(Replay& replay, Findings& findings) {
  if (replay.hpl() != nullptr) check_trailing_blanks(replay, findings);
  if (replay.command() != nullptr) check_lookalikes(replay, findings);
}

}  // namespace

extern const RuleFamily kStrayCharacter{check, kTexts};

}  // namespace rules
