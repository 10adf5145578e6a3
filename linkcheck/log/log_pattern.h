// Finds many messages in a log in one pass over its words.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "linkcheck/log/log_text.h"

namespace linkcheck {

struct LogMatch {
  LogRange range;
  std::array<LogRange, 2> captures;
};

/// The words of a message, in lower case and as LogText cuts them. A word may be several shell patterns
/// separated by `|`, of which a leading `!` asks that none fit. It is captured if it is in braces. `...`
/// stands for a few words of any kind. At least one word must be plain, and no `...` may come before the
/// first such word.
class LogPattern {
 public:
  /// The text must outlive the pattern.
  explicit LogPattern(std::string_view pattern);

  /// Its first plain word, by which it is looked up.
  std::string_view anchor() const { return parts_[anchor_].spelling; }
  /// A quick test, by which most patterns with this anchor are passed over.
  bool may_go_on_with(char first_of_next_word) const;
  /// `next` is the word after `at_anchor`, which the caller finds once for all the patterns that it tries.
  std::optional<LogMatch> match(const LogText& log, LogRange at_anchor, LogRange next) const;

 private:
  struct Part {
    enum class Kind { Plain, Wild, Gap };

    Kind kind = Kind::Plain;
    std::string_view spelling;
    std::optional<std::size_t> capture;
    /// The characters that a word may start with, which refuse most words faster than a shell pattern can.
    std::bitset<256> starts;

    bool accepts(std::string_view word) const;
  };

  std::vector<Part> parts_;
  std::size_t anchor_ = 0;
  std::bitset<256> starts_after_anchor_;
};

/// What the caller of scan_log() makes of a match.
enum class ScanStep {
  TryNextPattern,
  NextWord,   ///< Other messages may still be found in its later words.
  SkipMatch,  ///< Its words belong to no other message.
  Stop,
};

/// Reports the matches inside `ranges` in the log's order, and those at one word in the patterns' order.
void scan_log(const LogText& log, std::span<const LogRange> ranges, std::span<const LogPattern> patterns,
              const std::function<ScanStep(std::size_t pattern, const LogMatch&)>& report);

}  // namespace linkcheck
