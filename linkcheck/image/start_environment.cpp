#include "linkcheck/image/start_environment.h"

#include <optional>

namespace linkcheck {
namespace {

/// Linux starts no program with a longer variable.
constexpr std::size_t kLongestValue = 128 << 10;
constexpr int kDeepestNesting = 16;

std::string_view take_name(std::string_view& text) {
  const std::string_view name(text.begin(), std::find_if_not(text.begin(), text.end(), is_identifier_char));
  text.remove_prefix(name.size());
  return name;
}

bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::optional<std::string> take_word(std::string_view& text, const Environment& environment, int depth);

/// What follows a `$`: NAME, {NAME}, {NAME:-word} or {NAME:+word}.
std::optional<std::string> take_variable(std::string_view& text, const Environment& environment, int depth) {
  const bool braced = take(text, "{");
  const std::string_view name = take_name(text);
  if (name.empty() || depth > kDeepestNesting) return std::nullopt;
  std::string value = environment.get(name);
  if (!braced || take(text, "}")) return value;
  const bool if_empty = take(text, ":-");
  if (!if_empty && !take(text, ":+")) return std::nullopt;
  const std::optional<std::string> word = take_word(text, environment, depth + 1);
  if (!word || !take(text, "}")) return std::nullopt;
  return value.empty() == if_empty ? *word : value;
}

/// None if only a shell could tell its value.
std::optional<std::string> take_word(std::string_view& text, const Environment& environment, int depth) {
  const std::string_view ends = depth > 0 ? "}" : " \t;";
  std::string word;
  for (char quote = 0; !text.empty() && (quote != 0 || !ends.contains(text[0]));) {
    const char c = text[0];
    text.remove_prefix(1);
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == '\'' || !std::string_view("$`\\").contains(c)) {
      word += c;
    } else {
      const std::optional<std::string> value =
          c == '$' ? take_variable(text, environment, depth) : std::nullopt;
      if (!value || word.size() > kLongestValue) return std::nullopt;
      word += *value;
    }
  }
  return word.size() <= kLongestValue ? std::optional(word) : std::nullopt;
}

void read_assignments(const std::string& script, Environment& environment) {
  for (const std::string& line : split(script, '\n')) {
    std::string_view rest = trim(line);
    take(rest, "export ");
    const std::string name(take_name(rest));
    if (name.empty() || !take(rest, "=")) continue;
    if (const std::optional<std::string> value = take_word(rest, environment, 0)) {
      environment.set(name, *value);
    }
  }
}

}  // namespace

void read_enroot_environment(Root& root, Environment& environment) {
  read_assignments(root.read_text("/etc/environment").value_or(""), environment);
}

void read_apptainer_environment(Root& root, Environment& environment) {
  for (const char* name : {"10-docker2singularity.sh", "90-environment.sh", "91-environment.sh"}) {
    read_assignments(root.read_text(sformat("/.singularity.d/env/{}", name)).value_or(""), environment);
  }
}

}  // namespace linkcheck
