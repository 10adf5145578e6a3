#include "linkcheck/support/source.h"

#include <filesystem>
#include "linkcheck/support/files.h"

namespace linkcheck {

int character_count(std::string_view utf8) {
  return static_cast<int>(std::count_if(utf8.begin(), utf8.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

Strings texts_of(const Words& words) {
  Strings texts;
  for (const Word& word : words) texts.push_back(word.text);
  return texts;
}

Words words_from_nowhere(const Strings& texts) {
  Words words;
  for (const std::string& text : texts) words.push_back({text, {}});
  return words;
}

TracedText TracedText::of_file(std::string_view text, std::uint32_t file) {
  TracedText traced(text);
  for (std::uint32_t at = 0; at < text.size(); ++at) traced.spans_[at] = {file, at, at + 1};
  return traced;
}

Span TracedText::extent(std::size_t begin, std::size_t end) const {
  if (begin >= end) return {};
  const Span first = spans_[begin];
  const Span last = spans_[end - 1];
  if (!first || first.file != last.file || first.begin > last.begin) return {};
  return {first.file, first.begin, last.end};
}

TracedText TracedText::slice(std::size_t begin, std::size_t end) const {
  end = std::min(end, size());
  TracedText part;
  if (begin >= end) return part;
  part.text_ = text_.substr(begin, end - begin);
  part.spans_.assign(spans_.data() + begin, spans_.data() + end);
  return part;
}

TracedText TracedText::trimmed() const {
  return slice(text_.find_first_not_of(kBlanks), text_.find_last_not_of(kBlanks) + 1);
}

TracedText TracedText::trimmed_left() const { return slice(text_.find_first_not_of(kBlanks)); }

std::vector<TracedText> TracedText::words() const {
  std::vector<TracedText> result;
  for (std::size_t begin = text_.find_first_not_of(kBlanks); begin != std::string::npos;) {
    const std::size_t end = text_.find_first_of(kBlanks, begin);
    result.push_back(slice(begin, end));
    begin = text_.find_first_not_of(kBlanks, end);
  }
  return result;
}

void TracedText::append(std::string_view text, Span span) {
  text_ += text;
  spans_.resize(text_.size(), span);
}

void TracedText::append(const TracedText& other) {
  text_ += other.text_;
  spans_.insert(spans_.end(), other.spans_.begin(), other.spans_.end());
}

void TracedText::push_back(char c, Span span) {
  text_ += c;
  spans_.push_back(span);
}

void TracedText::truncate(std::size_t size) {
  text_.resize(size);
  spans_.resize(size);
}

std::uint32_t Sources::add(SourceFile file) {
  files_.push_back(std::move(file));
  return static_cast<std::uint32_t>(files_.size());
}

std::uint32_t Sources::load(const std::string& name, const std::string& path) {
  const SourceFile* known = find_first(files_, [&](const SourceFile& file) {
    std::error_code missing;
    return file.path == path || std::filesystem::equivalent(file.path, path, missing);
  });
  if (known != nullptr) return static_cast<std::uint32_t>(known - files_.data()) + 1;
  return add({name, path, read_file(path)});
}

std::string_view Sources::text_of(Span span) const {
  if (!span) return {};
  return std::string_view(file(span.file).text).substr(span.begin, span.end - span.begin);
}

Location Sources::locate(Span span) const {
  if (!span) return {};
  const SourceFile& source = file(span.file);
  const std::string_view before = std::string_view(source.text).substr(0, span.begin);
  const std::size_t line_start = before.rfind('\n') + 1;
  std::string_view line = std::string_view(source.text).substr(line_start);
  line = line.substr(0, line.find('\n'));
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string_view marked = text_of(span);
  return {.file = source.name,
          .line = static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1,
          .column = character_count(before.substr(line_start)) + 1,
          .width = character_count(marked.substr(0, marked.find('\n'))),
          .line_text = std::string(line)};
}

void Sources::apply(const std::vector<Edit>& edits) {
  // Last first, so that the earlier spans stay true.
  for (std::size_t index = edits.size(); index-- > 0;) {
    const Span span = edits[index].span;
    files_.at(span.file - 1).text.replace(span.begin, span.end - span.begin, edits[index].replacement);
  }
}

}  // namespace linkcheck
