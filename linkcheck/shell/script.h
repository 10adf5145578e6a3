// The control flow of a recipe line: lists, `&&` and `||`, subshells, `if`, `for`, `cd` and variables.
// What each other command does is left to the caller.
#pragma once

#include <functional>
#include <optional>

#include "linkcheck/shell/shell.h"

namespace linkcheck {

/// Where a command runs.
struct Place {
  std::string folder;
  Environment environment;
};

struct ScriptHost {
  /// Runs a script for a backtick, and returns what it printed.
  std::function<std::string(const std::string& script, const Place& place)> substitute;
  PatternMatcher match;
  /// The folder that `cd` to this absolute path leads to; empty if there is none.
  std::function<std::string(const std::string&)> enter;
  /// Carries out a simple command, and returns its exit status.
  std::function<int(const Words& words, const Place& place)> run;
};

/// Whether the line holds only what run_script() understands. Pipes, `while`, `case` and redirections to
/// files are beyond it.
bool is_plain_script(const TracedText& line);
/// Returns the exit status. Throws Error on what the shell would reject.
int run_script(const TracedText& line, const Place& place, const ScriptHost& host);

}  // namespace linkcheck
