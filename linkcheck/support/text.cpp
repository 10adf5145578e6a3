#include "linkcheck/support/text.h"

#include <fnmatch.h>

#include <charconv>
#include <cstring>
#include <ranges>

namespace linkcheck {

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
  if (from >= text.size() || part.empty()) return text.find(part, from);
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found != nullptr ? static_cast<std::size_t>(static_cast<const char*>(found) - text.data())
                          : std::string_view::npos;
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; !from.empty() && (at = find_text(text, from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.emplace_back(text);
  return parts;
}

Strings split_blanks(std::string_view text) {
  Strings words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.substr(0, text.find_first_of(kBlanks)));
  }
  return words;
}

std::string join(const Strings& parts, std::string_view separator) {
  return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  const std::size_t end = text.find(after);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

long leading_number(std::string_view text) {
  long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

int compare_versions(std::string_view a, std::string_view b) {
  const Strings left = split(a, '.');
  const Strings right = split(b, '.');
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    const long x = leading_number(left[i]);
    const long y = leading_number(right[i]);
    if (x != y) return x < y ? -1 : 1;
  }
  return 0;
}

bool matches_any(std::string_view patterns, std::string_view text) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    patterns.remove_prefix(std::min(patterns.size(), pattern.size() + 1));
    // Most patterns differ from the text before their first wildcard, which is far cheaper to see than
    // fnmatch.
    const auto is_wildcard = [](char c) { return c == '*' || c == '?' || c == '['; };
    std::size_t same = 0;
    while (same < pattern.size() && same < text.size() && pattern[same] == text[same] &&
           !is_wildcard(text[same])) {
      ++same;
    }
    if (pattern.empty() || (same < pattern.size() && !is_wildcard(pattern[same]))) continue;
    if (fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0) return true;
  }
  return false;
}

std::string some_of(const Strings& names, std::size_t most) {
  if (names.size() <= most) return join(names, ", ");
  return sformat("{} and {} more", join({names.begin(), names.begin() + static_cast<long>(most)}, ", "),
                 names.size() - most);
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  if (count == 1) return sformat("1 {}", one);
  return many.empty() ? sformat("{} {}s", count, one) : sformat("{} {}", count, many);
}

}  // namespace linkcheck
