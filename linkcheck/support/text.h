// Small operations on text and lists that every layer needs. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <format>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace linkcheck {

using Strings = std::vector<std::string>;

std::string format_arguments(std::string_view pattern, std::format_args arguments);

/// std::format, compiled once. Called directly, it adds three seconds to the compile of every source.
template <typename... Args>
std::string sformat(std::format_string<Args...> pattern, Args&&... arguments) {
  return format_arguments(pattern.get(), std::make_format_args(arguments...));
}

constexpr std::string_view kBlanks = " \t\n\v\f\r";
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_identifier_char(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// As find(), in linear time however the two repeat themselves.
std::size_t find_text(std::string_view text, std::string_view part, std::size_t from = 0);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Keeps empty parts: "a::b" has three.
Strings split(std::string_view text, char separator);
Strings split_blanks(std::string_view text);
std::string join(const Strings& parts, std::string_view separator = " ");

/// The text between `before` and the next `after`; empty if either is missing.
std::string_view between(std::string_view text, std::string_view before, std::string_view after);

/// The number that `text` starts with, or 0.
long leading_number(std::string_view text);

/// Compares dotted versions on the parts that both give, so 535 equals 535.104. Negative if a < b.
int compare_versions(std::string_view a, std::string_view b);

/// True if any of the blank-separated shell patterns matches the whole text.
bool matches_any(std::string_view patterns, std::string_view text);

/// "1 symbol", "2 symbols".
std::string counted(std::size_t count, std::string_view one, std::string_view many = {});

/// The first few names and a count of the rest, as in "a, b, c and 4 more".
std::string some_of(const Strings& names, std::size_t most = 3);

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// The first element that satisfies `test`, or null.
template <typename Range, typename Test>
auto* find_first(Range& range, Test test) {
  const auto found = std::find_if(std::begin(range), std::end(range), test);
  return found == std::end(range) ? nullptr : &*found;
}

template <typename T, typename Value>
void add_once(std::vector<T>& list, Value&& value) {
  if (!contains(list, value)) list.emplace_back(std::forward<Value>(value));
}

template <typename T>
void append(std::vector<T>& list, std::vector<T> more) {
  list.insert(list.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace linkcheck
