// What a make would do, with all of its sub-makes, worked out without running any of it.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/elf/file_set.h"
#include "linkcheck/make/makefile.h"
#include "linkcheck/make/step.h"

namespace linkcheck {

struct MakeRequest {
  std::string folder;
  Strings arguments;
  Environment environment;
  /// The text of a make file, given its real path and the place that includes it. Nothing means a file of the
  /// user's, which is read through `sources`.
  std::function<std::optional<std::string>(const std::string& path, Span included_at)> foreign_text;
  /// A recipe line as it was meant, which may differ from what the shell makes of it.
  std::function<TracedText(const TracedText&)> as_meant;
  /// Hears of each link: its place among the steps, and the variables and recipe line that it came from.
  std::function<void(std::size_t step, const Makefile& scope, const TracedText& line)> note_link;
  /// For a makefile that is not known to be harmless. Its scripts can then write to none of the user's files,
  /// and a backtick runs only if it serves a compiler.
  bool is_wary = false;
};

/// A command or a target that fails.
struct MakeFault {
  enum class Kind { NoSuchTool, CommandFails, NoOutputFolder, NoRule, Endless, NoProgram };

  Kind kind = Kind::CommandFails;
  std::string description;
  std::string path;  ///< The tool, the output or the target.
  std::string makefile;
  Strings variables;  ///< Those that the recipe line names.
  std::size_t steps_before = 0;
  bool is_fatal = false;  ///< Otherwise make ignores it, though it may be the cause of a later fault.
};

struct MakeReplay {
  std::vector<MakeStep> steps;
  std::vector<MakeFault> faults;
  /// The program that each variable names, for the variables that stand where a recipe has a command.
  std::map<std::string, Command> tools;
  Strings makefiles;  ///< Those that are not the user's.
  /// A rule in the user's text that a make takes for its default goal.
  Span goal_in_users_text;
};

/// The files that make would create are planned in `files`, with unknown contents.
MakeReplay replay_make(Toolchain& toolchain, Sources& sources, FileSet& files, const MakeRequest& request);

}  // namespace linkcheck
