// A log as a run of words. Pasting bends or drops quotes and joins or wraps lines, so messages are recognised
// by their words alone: quotes, brackets, colons and line ends only separate them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/support/source.h"

namespace linkcheck {

/// A word, or several, as offsets into the log. It is empty at either end of the log.
struct LogRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  explicit operator bool() const { return begin != end; }
};

class LogText {
 public:
  /// `name` is what locations call the log. The text is repaired by repair_paste().
  LogText(std::string name, std::string pasted);

  std::string_view text() const { return text_; }
  std::string_view text_of(LogRange range) const {
    return {text_.data() + range.begin, range.end - range.begin};
  }

  /// The next and the previous word, without any punctuation at its end.
  LogRange after(LogRange word) const;
  LogRange before(LogRange word) const;
  /// The symbol that starts at this word. A demangled C++ name runs on over several.
  std::string_view symbol_at(LogRange word) const;

  /// Whether one of the texts, which are separated by `|`, occurs within a megabyte of this place.
  bool mentions_near(LogRange place, std::string_view texts) const;

  int line_of(std::size_t offset) const;
  Location locate(LogRange range) const;

 private:
  std::string name_;
  std::string text_;
  /// The line in which each block of the text starts.
  std::vector<int> block_lines_{1};
};

}  // namespace linkcheck
