// What a rule has to say: one root cause, its evidence, and the ways to mend it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/support/source.h"

namespace rules {

using namespace linkcheck;

enum class Severity { Note, Warning, Error };
/// Where the fault would strike.
enum class Stage { Make, Compile, Link, Load, Run };

std::string_view name_of(Severity severity);
std::string_view name_of(Stage stage);

/// A change to a line of C source or a makefile of the tree. `fix` prints it; `build` applies it to its copy.
struct SourceEdit {
  std::string file;
  int line = 0;
  std::string from;
  std::string to;
};

struct Fix {
  std::string summary;
  std::vector<Edit> edits;
  /// Leftovers of an earlier build, which make will make again.
  Strings removals;
  /// Files that are in make's way, but that the user may have edited. They go too, and a copy is kept.
  Strings set_aside;
  /// If set, the fix changes the user's stack, and is applied only when this option is given.
  std::string needs_option;
  /// The edits name new libraries, so whatever fault those bring is this fix's to mend too.
  bool brings_libraries = false;
};

struct Finding {
  std::string rule;
  Severity severity = Severity::Error;
  Stage stage = Stage::Link;
  std::string message;
  Span span;
  std::string label;  ///< Printed at the caret.
  Strings notes;
  std::string advice;  ///< What to do if there is no fix.
  Strings symbols;
  Strings files;
  /// The libraries or files that are at fault, where `files` also lists evidence or several share one cause.
  /// Waivers and baselines must cover each of them.
  Strings culprits;
  std::vector<SourceEdit> source_edits;

  /// What the finding is about; with the rule, it identifies the finding from one replay to the next.
  std::string subject;
  /// The word that brought the offending file in. If a fix wrote that word, the fix is at fault.
  Span blame;
  /// Fixes to try, best first. Called only when needed, since it may search the disk.
  std::function<std::vector<Fix>()> candidates;

  // Filled in for the report.
  Location location;
  std::optional<Fix> fix;  ///< One that the replay has proven.
};
using Findings = std::vector<Finding>;

struct Report {
  /// Lines that say what was examined: which benchmark, which linker.
  Strings context;
  Findings findings;
  /// Faults that there may be behind the errors. They matter only once all of those errors are excused.
  Findings unchecked;
  /// Why the result is partial. A partial result is never reported as clean.
  Strings unknown;
};

}  // namespace rules
