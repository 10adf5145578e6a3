// What /bin/sh makes of a recipe line: its commands and their words, with each word's origin kept.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/support/environment.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/source.h"

namespace linkcheck {

struct ShellContext {
  std::string folder;  ///< Where patterns are matched.
  Environment environment;
  /// Runs the script of a backtick or `$(...)` and returns what it printed.
  std::function<std::string(const std::string&)> substitute;
  PatternMatcher match = match_pattern;
};

/// Handles quotes, escapes, variables, substitutions, `~`, patterns and comments. Commands are split at
/// `;`, `&`, `|` and parentheses, and redirections are dropped. Throws Error on what the shell would reject.
std::vector<Words> split_commands(const TracedText& line, const ShellContext& context);

/// Splits at blanks, honouring quotes and backslashes only: a compiler's dry run, or a response file.
Strings split_quoted(std::string_view text);

/// The word as it must be typed for a shell to pass it on unchanged.
std::string shell_quote(std::string_view word);
std::string shell_join(const Strings& words);

}  // namespace linkcheck
