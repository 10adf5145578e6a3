// What a rule has to say: one root cause, its evidence, and the ways to mend it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/support/edits.h"
#include "linkcheck/support/source.h"
#include "rules/rule.h"

namespace rules {

using namespace linkcheck;

enum class Severity { Note, Warning, Error };
/// Where the fault would strike.
enum class Stage { Make, Compile, Link, Load, Run };

std::string_view name_of(Severity severity);
std::string_view name_of(Stage stage);

struct Fix {
  std::string summary;
  std::vector<Edit> edits;
  /// Leftovers of an earlier build, which make will make again.
  Strings removals;
  /// Files that are in make's way, but that the user may have edited. They go too, and a copy is kept.
  Strings set_aside;
  std::vector<SourceEdit> source_edits;
  /// If set, the fix changes the user's stack, and is applied only when this option is given.
  std::string needs_option;
  /// The edits name new libraries, so whatever fault those bring is this fix's to mend too.
  bool brings_libraries = false;
};

using Fixes = std::vector<Fix>;

/// For a finding whose fixes are cheap to make.
inline std::function<Fixes()> offer(Fixes fixes) {
  return [fixes = std::move(fixes)] { return fixes; };
}

/// Tells apart those findings of one rule that some command has to treat differently.
enum class Cause {
  Other,
  OnlyOnLibraryPath,  ///< The library is found, but only through LD_LIBRARY_PATH.
  NotExecutable,
  AfterTheLink,       ///< make fails, but only once it has linked the program.
  UnknownLibrary,     ///< The library is missing, and we know of no package that has it.
  LeftToHostProgram,  ///< A library's symbols are undefined, as a plugin's may rightly be.
};

struct Finding {
  const Rule* rule = nullptr;
  Cause cause = Cause::Other;
  Severity severity = Severity::Error;
  Stage stage = Stage::Link;
  std::string message;  ///< This and the other texts are for people. No logic reads them.
  Span span;
  std::string label;  ///< Printed at the caret.
  Strings notes;
  std::string advice;  ///< What to do if there is no fix.
  Strings symbols;
  std::size_t symbols_in_message = 0;  ///< How many of them, from the first on, the message names.
  /// The files that the finding is about. They start with main_file().
  Strings files;
  Strings copies;  ///< Installed files that would serve in place of the one at fault.
  /// The libraries or files that are at fault, where `files` also lists evidence or several share one cause.
  /// Waivers and baselines must cover each of them.
  Strings culprits;
  /// What the finding is about; with the rule, it identifies the finding from one replay to the next.
  std::string subject;
  /// The word that brought the offending file in. If a fix wrote that word, the fix is at fault.
  Span blame;
  /// Fixes to try, best first. Called only when needed, since it may search the disk.
  std::function<Fixes()> candidates;

  // Filled in for the report.
  Location location;
  std::optional<Fix> fix;  ///< One that the replay has proven.
  /// A proven fix that only `build` applies, since it changes the tree's own files.
  std::vector<SourceEdit> source_edits;

  /// The file at fault, or the name of the one that is missing; empty if there is none.
  std::string main_file() const { return files.empty() ? "" : files.front(); }
  /// The files and then the copies, as reports list them.
  Strings all_files() const;
};
using Findings = std::vector<Finding>;

/// What makes two findings the same across files and runs. It holds no line number, since those change with
/// every edit. Stored baselines depend on it, so a finding that has no subject must keep its wording.
std::string identity_of(std::string_view rule, const std::string& subject, const std::string& message);
/// The finding that has been made about this subject already; null if there is none.
Finding* finding_about(Findings& findings, std::string_view subject);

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
