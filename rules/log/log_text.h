// A log as a run of words. Pasting bends or drops quotes and joins or wraps lines, so messages are
// recognised by their words alone.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/finding.h"

namespace rules {

/// A word without the quotes around it or the punctuation after it. It is empty at either end of the log.
struct LogWord {
  std::size_t begin = 0;
  std::size_t end = 0;

  explicit operator bool() const { return begin != end; }
};

class LogText {
 public:
  /// Undoes what terminals and web pages do: colours, curly quotes, long dashes and HTML entities.
  LogText(std::string name, std::string_view pasted);

  std::string_view text() const { return text_; }
  std::string_view text_of(LogWord word) const { return text().substr(word.begin, word.end - word.begin); }
  std::string_view lower_of(LogWord word) const {
    return std::string_view(lower_).substr(word.begin, word.end - word.begin);
  }

  LogWord after(LogWord word) const;
  LogWord before(LogWord word) const;
  /// The symbol that starts at this word. A demangled C++ name runs on over several.
  std::string symbol_at(LogWord word) const;

  int line_of(std::size_t offset) const;
  Location locate(LogWord range) const;

 private:
  std::string name_;
  std::string text_;
  std::string lower_;
  std::vector<std::size_t> line_starts_{0};
};

/// The words of a message, in lower case and without punctuation. A word may be shell patterns separated by
/// `|`. One in braces is captured, and so are the few words that `...` stands for.
class LogPattern {
 public:
  struct Match {
    LogWord range;
    std::vector<LogWord> captures;
  };

  explicit LogPattern(std::string_view pattern);

  /// Its first plain word, by which it is looked up.
  const std::string& anchor() const { return parts_[anchor_].patterns; }
  std::optional<Match> match(const LogText& log, LogWord at_anchor) const;

 private:
  struct Part {
    std::string patterns;  ///< Empty for `...`.
    bool captured = false;
  };

  std::vector<Part> parts_;
  std::size_t anchor_ = 0;
};

}  // namespace rules
