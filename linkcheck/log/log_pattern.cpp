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

}  // namespace

bool LogPattern::Part::accepts(std::string_view word) const {
  if (kind == Kind::Plain) return equals_ignoring_case(word, spelling);
  if (word.empty() || word.size() > PATH_MAX) return false;
  if (spelling == "*") return true;
  const std::string lower_case = to_lower(word);
  const bool negated = spelling.starts_with('!');
  for (std::string_view rest = spelling.substr(negated ? 1 : 0); !rest.empty();) {
    const std::string_view choice = rest.substr(0, rest.find('|'));
    if (matches_any(choice, lower_case)) return !negated;
    rest.remove_prefix(std::min(rest.size(), choice.size() + 1));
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
    parts_.push_back(part);
  }
  while (parts_.at(anchor_).kind != Part::Kind::Plain) ++anchor_;
}

std::optional<LogMatch> LogPattern::match(const LogText& log, LogRange at_anchor) const {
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
      word = log.after(word);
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
    for (LogRange word = log.after({range.begin, range.begin}); word && word.begin < range.end;
         word = log.after(word)) {
      for (const std::size_t index : buckets[bucket_of(log.text_of(word))]) {
        const std::optional<LogMatch> match = patterns[index].match(log, word);
        const ScanStep step =
            match && match->range.begin >= taken_up_to ? report(index, *match) : ScanStep::TryNextPattern;
        if (step == ScanStep::Stop) return;
        if (step == ScanStep::SkipMatch) {
          word = match->range;
          taken_up_to = word.end;
        }
        if (step != ScanStep::TryNextPattern) break;
      }
    }
  }
}

}  // namespace linkcheck
