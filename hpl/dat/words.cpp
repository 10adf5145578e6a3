#include "hpl/dat/words.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

namespace hpl {
namespace {

constexpr std::string_view kAsciiBlanks = " \t\r\v\f";

/// The length in bytes of the blank that `text` starts with, or 0.
std::size_t blank_length(std::string_view text) {
  // No-break space, narrow no-break space and byte order mark in UTF-8; no-break space in Latin-1.
  for (const std::string_view blank : {"\xC2\xA0", "\xE2\x80\xAF", "\xEF\xBB\xBF", "\xA0"}) {
    if (text.substr(0, blank.size()) == blank) return blank.size();
  }
  return kAsciiBlanks.find(text.front()) == std::string_view::npos ? 0 : 1;
}

/// The length in bytes of the character that `text` starts with, whose later bytes are never blanks.
std::size_t character_length(std::string_view text) {
  const auto top_bits = [&](std::size_t at) { return static_cast<unsigned char>(text[at]) >> 6; };
  std::size_t length = 1;
  while (top_bits(0) == 3 && length < text.size() && top_bits(length) == 2) ++length;
  return length;
}

std::vector<Word> split_words(std::string_view line) {
  std::vector<Word> words;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size();) {
    const std::size_t gap = at == line.size() || line[at] == '#' ? 1 : blank_length(line.substr(at));
    if (gap == 0) {
      at += character_length(line.substr(at));
      continue;
    }
    if (at > start) words.push_back({line.substr(start, at - start), static_cast<int>(start) + 1});
    at += gap;
    start = at;
  }
  return words;
}

}  // namespace

bool Line::is_blank_or_comment() const {
  return words.empty() || text.find('#') < static_cast<std::size_t>(words.front().column);
}

std::vector<Line> split_lines(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    lines.push_back({static_cast<int>(lines.size()) + 1, line, split_words(line)});
    text.remove_prefix(line.size());
    text.remove_prefix(text.substr(0, 2) == "\r\n" ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

std::optional<double> parse_number(std::string_view word) {
  if (word.empty() || word.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return {};
  const std::string text(word);
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !std::isfinite(value)) return {};
  return value;
}

std::vector<std::int64_t> netlib_integers(std::string_view line, std::size_t count) {
  std::vector<std::int64_t> values;
  std::size_t cursor = 0;
  while (values.size() < count) {
    const std::string_view rest =
        line.substr(std::min(line.find_first_not_of(kAsciiBlanks, cursor), line.size()));
    const std::string word(rest.substr(0, rest.find_first_of(kAsciiBlanks)));
    values.push_back(std::strtoll(word.c_str(), nullptr, 10));
    cursor += word.size() + 1;
  }
  return values;
}

}  // namespace hpl
