#include "linkcheck/log/log_text.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "linkcheck/log/paste_repair.h"
#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

/// Bounds on looking around a word, which keep the cost linear however long a line is.
constexpr std::size_t kLongestSymbol = 2000;
constexpr std::size_t kShownAfterMatch = 200;
constexpr std::size_t kBlock = std::size_t{64} << 10;
constexpr std::size_t kNearby = std::size_t{1} << 20;

/// Punctuation belongs to a word only if a letter follows it there, so rulers and rows of dots are no words.
enum class Character : std::uint8_t { Letter, Separator, Punctuation };

constexpr auto kCharacters = [] {
  std::array<Character, 256> kinds{};
  for (const char c : std::string_view(" \t\n'`\":,;()[]*<>|")) {
    kinds[static_cast<unsigned char>(c)] = Character::Separator;
  }
  for (const char c : std::string_view(".!?=-"))
    kinds[static_cast<unsigned char>(c)] = Character::Punctuation;
  return kinds;
}();

Character kind_of(char c) { return kCharacters[static_cast<unsigned char>(c)]; }

/// Whether a demangled name goes on after a blank that is outside all brackets.
bool runs_on(std::string_view name) {
  return name.ends_with("operator") || name.ends_with("operator<") || name.ends_with(" for") ||
         name.ends_with('&') || name == "vtable" || name == "typeinfo" || name == "VTT";
}

int count_lines(std::string_view text) {
  int count = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++count;
  return count;
}

}  // namespace

LogText::LogText(std::string name, std::string pasted)
    : name_(std::move(name)), text_(repair_paste(std::move(pasted))) {
  for (std::size_t start = 0; start < text_.size(); start += kBlock) {
    block_lines_.push_back(block_lines_.back() + count_lines(text().substr(start, kBlock)));
  }
}

LogRange LogText::after(LogRange word) const {
  const std::string_view all = text_;
  std::size_t at = word.end;
  while (at < all.size()) {
    while (at < all.size() && kind_of(all[at]) == Character::Separator) ++at;
    const std::size_t begin = at;
    while (at < all.size() && kind_of(all[at]) != Character::Separator) ++at;
    std::size_t end = at;
    while (end > begin && kind_of(all[end - 1]) == Character::Punctuation) --end;
    if (end > begin) return {begin, end};
  }
  return {at, at};
}

LogRange LogText::before(LogRange word) const {
  std::size_t end = word.begin;
  while (end > 0 && kind_of(text_[end - 1]) != Character::Letter) --end;
  std::size_t begin = end;
  while (begin > 0 && kind_of(text_[begin - 1]) != Character::Separator) --begin;
  return {begin, end};
}

std::string_view LogText::symbol_at(LogRange word) const {
  const std::string_view rest = text().substr(word.begin, kLongestSymbol);
  std::size_t end = 0;
  for (int depth = 0; end < rest.size(); ++end) {
    const char c = rest[end];
    if (kind_of(c) != Character::Separator) continue;
    if (c == '\'' || c == '`' || c == '"' || c == '\n') break;
    const std::string_view so_far = rest.substr(0, end);
    if (c == '(' || (c == '<' && !runs_on(so_far))) ++depth;
    if (c == ')' || c == '>') --depth;
    if (is_blank(c) && depth <= 0 && !runs_on(so_far)) break;
  }
  return rest.substr(0, rest.substr(0, end).find_last_not_of(":,;.!*") + 1);
}

bool LogText::mentions_near(LogRange place, std::string_view texts) const {
  const std::string_view nearby = text().substr(place.begin - std::min(place.begin, kNearby), 2 * kNearby);
  return std::ranges::any_of(split(texts, '|'), [&](const std::string& sought) {
    return !sought.empty() && find_text(nearby, sought) != std::string_view::npos;
  });
}

int LogText::line_of(std::size_t offset) const {
  return block_lines_[offset / kBlock] +
         count_lines(text().substr(offset - offset % kBlock, offset % kBlock));
}

Location LogText::locate(LogRange range) const {
  const std::size_t floor = range.begin - std::min(range.begin, kBlock);
  const std::size_t start = floor + (text_of({floor, range.begin}).rfind('\n') + 1);
  const std::size_t column = range.begin - start;
  const std::size_t length = std::min(range.end - range.begin, kBlock);
  std::string_view shown = text().substr(start, column + length + kShownAfterMatch);
  shown = shown.substr(0, shown.find('\n'));
  return {.file = name_,
          .line = line_of(range.begin),
          .column = character_count(shown.substr(0, column)) + 1,
          .width = character_count(shown.substr(column, length)),
          .line_text = std::string(shown)};
}

}  // namespace linkcheck
