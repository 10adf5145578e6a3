#include "linkcheck/log/log_pattern.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <string>

#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

/// How many words `...` may stand for.
constexpr int kLongestGap = 24;

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool equals_ignoring_case(std::string_view word, std::string_view lower_case) {
  return word.size() == lower_case.size() && std::equal(word.begin(), word.end(), lower_case.begin(),
                                                        [](char a, char b) { return lower(a) == b; });
}

/// Nearly every word of a log is no anchor. Its length and three of its letters show that in constant time.
constexpr std::size_t kBuckets = 4096;
std::size_t bucket_of(std::string_view word) {
  const auto letter = [&](std::size_t at) { return std::size_t{static_cast<std::uint8_t>(lower(word[at]))}; };
  return (word.size() * 1031 + letter(0) * 131 + letter(word.size() / 2) * 17 + letter(word.size() - 1)) %
         kBuckets;
}

/// The first of the choices that are separated by `|`, which it removes.
std::string_view take_choice(std::string_view& choices) {
  const std::string_view choice = choices.substr(0, choices.find('|'));
  choices.remove_prefix(std::min(choices.size(), choice.size() + 1));
  return choice;
}

std::bitset<256> starts_of(std::string_view choices) {
  std::bitset<256> starts;
  while (!choices.empty()) {
    const std::string_view choice = take_choice(choices);
    const bool is_number = choice.starts_with("[0-9]") || choice.starts_with("[1-9]");
    if (!is_number && choice.find_first_of("*?[!") == 0) return starts.set();
    for (const char c : is_number ? "0123456789" : choice.substr(0, 1))
      starts.set(static_cast<std::uint8_t>(c));
  }
  return starts;
}

}  // namespace

bool LogPattern::Part::accepts(std::string_view word) const {
  if (kind == Kind::Plain) return equals_ignoring_case(word, spelling);
  if (word.empty() || word.size() > PATH_MAX || !starts[static_cast<std::uint8_t>(lower(word[0]))])
    return false;
  if (spelling == "*" || spelling == "[0-9]*") return true;
  const std::string lower_case = to_lower(word);
  const bool negated = spelling.starts_with('!');
  for (std::string_view rest = spelling.substr(negated ? 1 : 0); !rest.empty();) {
    if (matches_any(take_choice(rest), lower_case)) return !negated;
  }
  return negated;
}

LogPattern::LogPattern(std::string_view pattern) {
  std::size_t captures = 0;
  while (!pattern.empty()) {
    Part part{.spelling = pattern.substr(0, pattern.find(' '))};
    pattern.remove_prefix(std::min(pattern.size(), part.spelling.size() + 1));
    if (part.spelling.starts_with('{')) {
      part.spelling = between(part.spelling, "{", "}");
      part.capture = captures++;
    }
    if (part.spelling.find_first_of("*?[|") != std::string_view::npos) part.kind = Part::Kind::Wild;
    if (part.spelling == "...") part.kind = Part::Kind::Gap;
    if (part.kind == Part::Kind::Wild) part.starts = starts_of(part.spelling);
    parts_.push_back(part);
  }
  while (parts_.at(anchor_).kind != Part::Kind::Plain) ++anchor_;
  const bool is_open = anchor_ + 1 == parts_.size() || parts_[anchor_ + 1].kind == Part::Kind::Gap;
  starts_after_anchor_ = starts_of(is_open ? "*" : parts_[anchor_ + 1].spelling);
}

bool LogPattern::may_go_on_with(char first_of_next_word) const {
  return starts_after_anchor_[static_cast<std::uint8_t>(lower(first_of_next_word))];
}

std::optional<LogMatch> LogPattern::match(const LogText& log, LogRange at_anchor, LogRange next) const {
  LogMatch found{at_anchor, {}};
  const auto take = [&](const Part& part, LogRange word) {
    if (part.capture) found.captures.at(*part.capture) = word;
    return part.accepts(log.text_of(word));
  };
  if (!take(parts_[anchor_], at_anchor)) return std::nullopt;

  // The words after the anchor come first because they are mostly plain, and so quick to refuse.
  LogRange word = at_anchor;
  for (std::size_t index = anchor_ + 1; index < parts_.size(); ++index) {
    int tries = 1;
    if (parts_[index].kind == Part::Kind::Gap) {
      tries += kLongestGap;
      ++index;
    }
    do {
      if (tries-- == 0) return std::nullopt;
      word = word.end == at_anchor.end ? next : log.after(word);
    } while (!take(parts_[index], word));
  }
  found.range.end = word.end;

  word = at_anchor;
  for (std::size_t index = anchor_; index-- > 0;) {
    word = log.before(word);
    if (!take(parts_[index], word)) return std::nullopt;
  }
  found.range.begin = word.begin;
  return found;
}

void scan_log(const LogText& log, std::span<const LogRange> ranges, std::span<const LogPattern> patterns,
              const std::function<ScanStep(std::size_t pattern, const LogMatch&)>& report) {
  std::vector<std::vector<std::size_t>> buckets(kBuckets);
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    buckets[bucket_of(patterns[index].anchor())].push_back(index);
  }
  std::size_t taken_up_to = 0;
  for (const LogRange range : ranges) {
    for (LogRange word = log.after({range.begin, range.begin}); word && word.begin < range.end;) {
      LogRange next = log.after(word);
      for (const std::size_t index : buckets[bucket_of(log.text_of(word))]) {
        if (next && !patterns[index].may_go_on_with(log.text()[next.begin])) continue;
        const std::optional<LogMatch> match = patterns[index].match(log, word, next);
        if (!match || match->range.begin < taken_up_to) continue;
        const ScanStep step = report(index, *match);
        if (step == ScanStep::Stop) return;
        if (step == ScanStep::SkipMatch) {
          next = log.after(match->range);
          taken_up_to = match->range.end;
        }
        if (step != ScanStep::TryNextPattern) break;
      }
      word = next;
    }
  }
}

}  // namespace linkcheck
