#include "rules/log/log_text.h"

#include <array>

namespace rules {
namespace {

/// Bounds on looking around a word, which keep the cost linear however long a line is.
constexpr int kLongestGap = 24;
constexpr std::size_t kLongestSymbol = 2000;
constexpr std::size_t kShownAfterMatch = 200;

constexpr auto kPlainSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\u2018", "'"},  {"\u2019", "'"},   {"\u201C", "\""}, {"\u201D", "\""}, {"\u00B4", "'"},
    {"\u2032", "'"},  {"\u00AB", "\""},  {"\u00BB", "\""}, {"\u2013", "-"},  {"\u2212", "-"},
    {"\u2014", "--"}, {"\u2026", "..."}, {"\u00A0", " "},  {"\u200B", ""},   {"\uFEFF", ""},
    {"&#39;", "'"},   {"&#x27;", "'"},   {"&#96;", "`"},   {"&quot;", "\""}, {"&nbsp;", " "},
    {"&lt;", "<"},    {"&gt;", ">"},     {"&amp;", "&"},   {"<br>", "\n"},   {"\r\n", "\n"},
});

constexpr auto kStartsSpelling = [] {
  std::array<bool, 256> starts{};
  for (const auto& row : kPlainSpellings) starts[static_cast<unsigned char>(row.first[0])] = true;
  return starts;
}();

constexpr bool is_quote(char c) { return c == '\'' || c == '`' || c == '"'; }
constexpr bool is_separator(char c) { return is_blank(c) || is_quote(c); }
constexpr bool is_punctuation(char c) { return c == ':' || c == ',' || c == ';' || c == '.' || c == '!'; }
constexpr bool is_control(char c) { return (c >= 0 && c < ' ' && c != '\n' && c != '\t') || c == '\x7f'; }

/// Control characters become blanks, since parts of the log are printed to a terminal again.
std::string plain_text(std::string_view rest) {
  std::string text;
  text.reserve(rest.size());
  while (!rest.empty()) {
    const auto* spelling =
        kStartsSpelling[static_cast<unsigned char>(rest[0])]
            ? find_first(kPlainSpellings, [&](const auto& row) { return rest.starts_with(row.first); })
            : nullptr;
    std::size_t length = 1;
    if (spelling != nullptr) {
      text += spelling->second;
      length = spelling->first.size();
    } else if (rest.starts_with("\033[")) {
      length = std::min(rest.find_first_not_of("0123456789;", 2), rest.size() - 1) + 1;
    } else {
      text += is_control(rest[0]) ? ' ' : rest[0];
    }
    rest.remove_prefix(length);
  }
  return text;
}

}  // namespace

LogText::LogText(std::string name, std::string_view pasted)
    : name_(std::move(name)), text_(plain_text(pasted)), lower_(to_lower(text_)) {
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    line_starts_.push_back(at + 1);
  }
}

LogWord LogText::after(LogWord word) const {
  std::size_t at = word.end;
  while (at < text_.size()) {
    while (at < text_.size() && is_separator(text_[at])) ++at;
    LogWord next{at, at};
    for (; at < text_.size() && !is_separator(text_[at]); ++at) {
      if (!is_punctuation(text_[at])) next.end = at + 1;
    }
    if (next) return next;
  }
  return {at, at};
}

LogWord LogText::before(LogWord word) const {
  std::size_t end = word.begin;
  while (end > 0 && (is_separator(text_[end - 1]) || is_punctuation(text_[end - 1]))) --end;
  std::size_t begin = end;
  while (begin > 0 && !is_separator(text_[begin - 1])) --begin;
  return {begin, end};
}

std::string LogText::symbol_at(LogWord word) const {
  const std::string_view rest = text().substr(word.begin, kLongestSymbol);
  std::size_t end = 0;
  for (int depth = 0; end < rest.size() && !is_quote(rest[end]) && rest[end] != '\n'; ++end) {
    const std::string_view so_far = rest.substr(0, end);
    const bool in_operator = so_far.ends_with("operator") || so_far.ends_with("operator<");
    if (rest[end] == '(' || (rest[end] == '<' && !in_operator)) ++depth;
    if (rest[end] == ')' || rest[end] == '>') --depth;
    if (!is_blank(rest[end]) || depth > 0) continue;
    const bool runs_on = in_operator || so_far.ends_with(" for") || so_far.ends_with('&') ||
                         so_far == "vtable" || so_far == "typeinfo" || so_far == "VTT";
    if (!runs_on) break;
  }
  while (end > 0 && is_punctuation(rest[end - 1])) --end;
  return std::string(rest.substr(0, end));
}

int LogText::line_of(std::size_t offset) const {
  return static_cast<int>(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) -
                          line_starts_.begin());
}

Location LogText::locate(LogWord range) const {
  const int line = line_of(range.begin);
  const std::size_t start = line_starts_[static_cast<std::size_t>(line) - 1];
  std::string_view shown = text().substr(start, range.end - start + kShownAfterMatch);
  shown = shown.substr(0, shown.find('\n'));
  const std::size_t column = range.begin - start;
  return {.file = name_,
          .line = line,
          .column = character_count(shown.substr(0, column)) + 1,
          .width = character_count(shown.substr(column, range.end - range.begin)),
          .line_text = std::string(shown)};
}

LogPattern::LogPattern(std::string_view pattern) {
  for (const std::string& word : split_blanks(pattern)) {
    const bool braced = word.starts_with('{');
    const std::string patterns = replace_all(braced ? between(word, "{", "}") : word, "|", " ");
    parts_.push_back(word == "..." ? Part{{}, true} : Part{patterns, braced});
  }
  while (parts_.at(anchor_).captured || anchor().find_first_of("*?[ ") != std::string::npos) ++anchor_;
}

std::optional<LogPattern::Match> LogPattern::match(const LogText& log, LogWord at_anchor) const {
  LogWord word = at_anchor;
  for (std::size_t step = 0; step < anchor_; ++step) word = log.before(word);
  Match found{word, {}};
  for (auto part = parts_.begin(); part != parts_.end(); ++part) {
    if (part->patterns.empty()) {
      LogWord gap{word.begin, word.begin};
      const std::string& closer = std::next(part)->patterns;
      for (int count = 0; count < kLongestGap && !matches_any(closer, log.lower_of(word)); ++count) {
        gap.end = word.end;
        word = log.after(word);
      }
      found.captures.push_back(gap);
      continue;
    }
    if (!word || !matches_any(part->patterns, log.lower_of(word))) return std::nullopt;
    if (part->captured) found.captures.push_back(word);
    found.range.end = word.end;
    word = log.after(word);
  }
  return found;
}

}  // namespace rules
