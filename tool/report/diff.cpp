// Edits change a few lines and seldom their number, so the lines are matched by looking a little ahead.
#include "tool/report/renderers.h"

namespace tool {
namespace {

constexpr std::size_t kContext = 3;

struct DiffLine {
  char mark;
  std::string_view text;
};

std::vector<std::string_view> lines_with_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

std::vector<DiffLine> align(const std::vector<std::string_view>& before,
                            const std::vector<std::string_view>& after) {
  std::vector<DiffLine> lines;
  std::size_t i = 0;
  std::size_t j = 0;
  const auto agree = [&](std::size_t a, std::size_t b) {
    return a < before.size() && b < after.size() ? before[a] == after[b]
                                                 : a == before.size() && b == after.size();
  };
  while (i < before.size() || j < after.size()) {
    // The nearest place where the two agree again; at worst, their ends.
    std::size_t removed = 0;
    std::size_t distance = 0;
    while (!agree(i + removed, j + distance - removed)) {
      if (removed++ < distance) continue;
      removed = 0;
      ++distance;
    }
    for (std::size_t n = 0; n < distance; ++n)
      lines.push_back(n < removed ? DiffLine{'-', before[i++]} : DiffLine{'+', after[j++]});
    if (i == before.size()) break;
    lines.push_back({' ', before[i++]});
    ++j;
  }
  return lines;
}

}  // namespace

std::string render_diff(const std::string& name, std::string_view before, std::string_view after) {
  const std::vector<DiffLine> lines = align(lines_with_ends(before), lines_with_ends(after));
  std::vector<bool> shown(lines.size());
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (lines[index].mark == ' ') continue;
    for (std::size_t near = index - std::min(index, kContext);
         near < std::min(lines.size(), index + kContext + 1); ++near) {
      shown[near] = true;
    }
  }
  std::string diff;
  std::size_t old_line = 0;
  std::size_t new_line = 0;
  for (std::size_t index = 0; index < lines.size();) {
    const bool in_hunk = shown[index];
    const std::pair start(old_line, new_line);
    std::string body;
    for (; index < lines.size() && shown[index] == in_hunk; ++index) {
      const DiffLine& line = lines[index];
      old_line += static_cast<std::size_t>(line.mark != '+');
      new_line += static_cast<std::size_t>(line.mark != '-');
      body += sformat("{}{}{}", line.mark, line.text,
                      line.text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
    if (in_hunk) {
      diff += sformat("@@ -{},{} +{},{} @@\n{}", start.first + 1, old_line - start.first, start.second + 1,
                      new_line - start.second, body);
    }
  }
  // patch takes a name with blanks only if a tab ends it.
  return diff.empty() ? diff
                      : sformat("--- {0}{1}\n+++ {0}{1}\n{2}", name, name.contains(' ') ? "\t" : "", diff);
}

}  // namespace tool
