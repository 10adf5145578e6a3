#include "linkcheck/generators/cmake_lists.h"

namespace linkcheck {
namespace {

void add_calls(const TracedText& file, std::vector<CMakeCall>& calls) {
  const std::string& text = file.text();
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = std::min(text.find_first_of(" \t\r\n;()\"#", at), text.size());
    if (end > at) {
      const Word word{text.substr(at, end - at), file.extent(at, end)};
      if (depth == 0) calls.push_back({{to_lower(word.text), word.span}});
      if (depth > 0 && !calls.empty()) calls.back().arguments.push_back(word);
    } else if (text[at] == '#' && !quoted) {
      end = text.find(text.compare(at, 3, "#[[") == 0 ? "]]" : "\n", at);
    } else {
      if (text[at] == '"' && (at == 0 || text[at - 1] != '\\')) quoted = !quoted;
      if (!quoted)
        depth = std::max(0, depth + static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')'));
      end = at + 1;
    }
    at = end;
  }
}

}  // namespace

std::vector<CMakeCall> read_cmake_calls(const Sources& lists) {
  std::vector<CMakeCall> calls;
  for (std::uint32_t number = 1; number <= lists.files().size(); ++number)
    add_calls(TracedText::of_file(lists.file(number).text, number), calls);
  return calls;
}

}  // namespace linkcheck
