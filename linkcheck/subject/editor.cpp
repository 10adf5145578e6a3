#include "linkcheck/subject/editor.h"

#include "linkcheck/shell/shell.h"

namespace linkcheck {

std::string Editor::spell(const Strings& words) const { return shell_join(words); }

Edit Editor::replace(Span span, const Strings& words) const {
  if (!span || !words.empty()) return {span, spell(words)};
  const std::string& text = sources_.file(span.file).text;
  // The blanks after it go, so that the next word takes its place in the alignment; at a line's end, those
  // before.
  const std::size_t next = std::min(text.find_first_not_of(" \t", span.end), text.size());
  if (next < text.size() && !std::string_view("\r\n#\\").contains(text.substr(next, 1))) {
    span.end = static_cast<std::uint32_t>(next);
  } else if (const std::size_t before = text.find_last_not_of(" \t", span.begin - 1);
             before != std::string::npos && text[before] != '\n') {
    span.begin = static_cast<std::uint32_t>(before + 1);
  }
  return {span, {}};
}

Edit Editor::retype(Span place, const std::string& word, const Respelling& change) const {
  return replace(place, split_quoted(change(word)));
}

Span Editor::place_of(std::string_view text, Span word) const {
  return sources_.text_of(word).contains(text) ? word : Span();
}

}  // namespace linkcheck
