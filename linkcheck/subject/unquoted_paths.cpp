#include "linkcheck/subject/unquoted_paths.h"

#include <climits>

namespace linkcheck {
namespace {

/// The longest name in `folder` that `rest` starts with and that needs quoting; empty if there is none.
std::string_view odd_name_in(Root& root, const std::string& folder, std::string_view rest) {
  rest = rest.substr(0, std::min<std::size_t>(rest.find('/'), NAME_MAX));
  const std::size_t first_special = rest.find_first_of(kShellSpecials);
  for (std::size_t size = rest.size(); size > first_special; --size) {
    const std::string_view name = rest.substr(0, size);
    if ((size == rest.size() || is_blank(rest[size])) && root.exists(folder + std::string(name))) return name;
  }
  return {};
}

}  // namespace

std::string shell_escape(std::string_view name) {
  std::string escaped;
  for (const char c : name) {
    if (kShellSpecials.contains(c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

TracedText quote_real_paths(Root& root, const TracedText& line, std::vector<UnquotedPath>& found) {
  const std::string_view text = line.text();
  TracedText meant;
  std::size_t copied = 0;
  std::string word;  // So far, as the program will get it.
  char quote = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at++];
    if (quote == 0 ? std::string_view("'\"`").contains(c) : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (c == '\\' && quote != '\'' && at < text.size()) {
      word += text[at++];
    } else if (quote == 0 && is_blank(c)) {
      word.clear();
    } else {
      word += c;
    }
    if (c != '/' || quote != 0 || word.size() > PATH_MAX) continue;

    const std::string folder = word.substr(word.find('/'));  // Past any -L or -Wl,-rpath,
    const std::string_view name = odd_name_in(root, folder, text.substr(at));
    if (name.empty()) continue;
    const std::string path = folder + std::string(name);
    const Span span = line.slice(at, at + name.size()).extent();
    UnquotedPath* known = find_first(found, [&](const UnquotedPath& other) { return other.path == path; });
    add_once((known != nullptr ? *known : found.emplace_back(UnquotedPath{path, {}})).uses, span);
    meant.append(line.slice(copied, at));
    meant.append(shell_escape(name), span);
    word += name;
    copied = at += name.size();
  }
  meant.append(line.slice(copied));
  return meant;
}

}  // namespace linkcheck
