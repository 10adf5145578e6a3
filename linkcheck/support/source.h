// Text that remembers where it was written, so that a fault can be shown and mended at its origin.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/support/text.h"

namespace linkcheck {

/// A range of bytes in one of the Sources. The default span is nowhere: the user did not write that text.
struct Span {
  std::uint32_t file = 0;  ///< Counted from 1.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  explicit operator bool() const { return file != 0; }
  auto operator<=>(const Span&) const = default;

  bool contains(Span other) const {
    return file != 0 && file == other.file && begin <= other.begin && other.end <= end;
  }
  Span at_begin() const { return {file, begin, begin}; }
  Span at_end() const { return {file, end, end}; }
};

/// One argument of a command.
struct Word {
  std::string text;
  Span span;
};
using Words = std::vector<Word>;

Strings texts_of(const Words& words);
Words words_from_nowhere(const Strings& texts);

struct Edit {
  Span span;
  std::string replacement;
};

/// A string with a span for each character.
class TracedText {
 public:
  TracedText() = default;
  explicit TracedText(std::string_view text, Span span = {}) { append(text, span); }
  /// A whole source file: each character points at itself.
  static TracedText of_file(std::string_view text, std::uint32_t file);

  const std::string& text() const { return text_; }
  std::size_t size() const { return text_.size(); }
  bool empty() const { return text_.empty(); }
  char operator[](std::size_t at) const { return text_[at]; }
  Span span_at(std::size_t at) const { return spans_[at]; }
  /// From the first character to the last, if they lie in order in one file.
  Span extent() const { return extent(0, size()); }
  Span extent(std::size_t begin, std::size_t end) const;

  TracedText slice(std::size_t begin, std::size_t end = std::string::npos) const;
  TracedText trimmed() const;
  TracedText trimmed_left() const;
  std::vector<TracedText> words() const;

  void append(std::string_view text, Span span = {});
  void append(const TracedText& other);
  void push_back(char c, Span span);
  void truncate(std::size_t size);
  void set_span(std::size_t at, Span span) { spans_[at] = span; }

 private:
  std::string text_;
  std::vector<Span> spans_;
};

struct SourceFile {
  std::string name;  ///< As the user would call it.
  std::string path;  ///< Absolute; empty for text that is no file, such as a command.
  std::string text;
};

/// Columns are counted in these.
int character_count(std::string_view utf8);

struct Location {
  std::string file;
  int line = 0;    ///< From 1; 0 if the whole file is meant.
  int column = 0;  ///< From 1, in characters.
  int width = 0;   ///< Of the span's part in this line, in characters.
  std::string line_text;
};

/// The files that the user wrote, possibly with edits that are not on disk yet.
class Sources {
 public:
  std::uint32_t add(SourceFile file);
  /// The number of the file at `path`, which is read on first use.
  std::uint32_t load(const std::string& name, const std::string& path);

  const std::vector<SourceFile>& files() const { return files_; }
  const SourceFile& file(std::uint32_t number) const { return files_.at(number - 1); }
  std::string_view text_of(Span span) const;
  Location locate(Span span) const;

  /// The edits' spans refer to the present text, and must be sorted and must not overlap.
  void apply(const std::vector<Edit>& edits);

 private:
  std::vector<SourceFile> files_;
};

}  // namespace linkcheck
