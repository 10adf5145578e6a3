#include "linkcheck/support/edits.h"

namespace linkcheck {
namespace {

/// Where an offset of the edited text lies: inside what `writer` wrote, or else `shift` bytes after where it
/// was.
struct Place {
  const Edit* writer = nullptr;
  std::int64_t shift = 0;
};

Place place_of(std::uint32_t file, std::int64_t offset, const std::vector<Edit>& edits) {
  Place place;
  for (const Edit& edit : edits) {
    if (edit.span.file != file) continue;
    const std::int64_t begin = edit.span.begin + place.shift;
    const std::int64_t end = begin + static_cast<std::int64_t>(edit.replacement.size());
    if (offset < begin) break;
    if (offset < end) return {.writer = &edit};
    place.shift = end - edit.span.end;
  }
  return place;
}

}  // namespace

std::optional<std::vector<Edit>> normalised(std::vector<Edit> edits) {
  if (std::any_of(edits.begin(), edits.end(), [](const Edit& edit) { return !edit.span; }))
    return std::nullopt;
  std::stable_sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) { return a.span < b.span; });
  std::vector<Edit> merged;
  for (const Edit& edit : edits) {
    if (merged.empty() || merged.back().span.file != edit.span.file ||
        merged.back().span.end <= edit.span.begin) {
      merged.push_back(edit);
    } else if (edit.replacement.empty()) {
      merged.back().span.end = std::max(merged.back().span.end, edit.span.end);
    } else if (merged.back().replacement != edit.replacement) {
      return std::nullopt;
    }
  }
  return merged;
}

EarlierSpan before_edits(Span span, const std::vector<Edit>& edits) {
  // A span goes by its first and last bytes, so that an edit which only touches its end is no part of it.
  const Place first = place_of(span.file, span.begin, edits);
  const Place last = place_of(span.file, std::int64_t{span.end} - 1, edits);
  const auto begin = first.writer != nullptr ? first.writer->span.begin
                                             : static_cast<std::uint32_t>(span.begin - first.shift);
  const auto end =
      last.writer != nullptr ? last.writer->span.end : static_cast<std::uint32_t>(span.end - last.shift);
  return {{span.file, begin, std::max(begin, end)}, first.writer != nullptr};
}

std::string with_source_edits(std::string_view text, const std::string& file,
                              const std::vector<SourceEdit>& edits) {
  if (std::ranges::none_of(edits, [&](const SourceEdit& edit) { return edit.file == file; }))
    return std::string(text);
  Strings lines = split(text, '\n');
  for (const SourceEdit& edit : edits) {
    if (edit.file != file) continue;
    std::string& line = lines.at(static_cast<std::size_t>(edit.line - 1));
    line = replace_all(line, edit.from, edit.to);
  }
  return join(lines, "\n");
}

}  // namespace linkcheck
