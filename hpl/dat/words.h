// The lexical level of HPL.dat: lines, words and numbers, as people write them and as netlib reads them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hpl {

struct Word {
  std::string_view text;
  int column;
};

struct Line {
  int number;
  std::string_view text;    ///< Without the line break.
  std::vector<Word> words;  ///< A `#` ends a word and belongs to none.

  bool is_blank_or_comment() const;
};

/// Lines end with LF, CRLF or CR. Tabs, no-break spaces and a byte order mark count as blanks.
std::vector<Line> split_lines(std::string_view text);

/// The value of a word that is one finite decimal number and nothing else.
std::optional<double> parse_number(std::string_view word);

/// What netlib takes for the first `count` integers of a line. It converts with atoi, and steps over each
/// word and one blank only, so that surplus blanks make it fall behind.
std::vector<std::int64_t> netlib_integers(std::string_view line, std::size_t count);

}  // namespace hpl
