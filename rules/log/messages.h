// What other tools' messages mean. Teaching `explain` a new message is a new row in one of the tables in
// messages/, or a new form in a row. A test runs the sample of every form, as printed and as damaged by
// pasting.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rules/finding.h"

namespace rules {

/// One way in which a tool prints a message.
struct MessageForm {
  std::string_view pattern;  ///< A LogPattern.
  std::string_view sample;   ///< In the tool's own wording.
};

/// In the texts, {0} and {1} stand for what the pattern captured. See build_system.h for names in braces.
struct Message {
  enum class Kind {
    Cause,
    /// It also follows from other faults, so it counts only if nothing in the log names a cause.
    Symptom,
    /// It looks like a cause and is none.
    Harmless,
    /// It says that something failed, and not why.
    Failure,
    Success,

    // These are understood only together with other messages, or with a command that the log shows.
    Undefined,
    DefinedIndirectly,
    DependencyNotFound,
    SkippedIncompatible,
    LibraryNotFound,
    NotFoundAtLoad,
    TooFewRanks,
    TestResult,
    Epsilon,
    ResidualPassed,
  };
  /// What the captures are. All sightings of a row of Symbols or Words make one finding, and for Words, {0}
  /// stands for the list of them.
  enum class Subject { Text, File, FileAndSymbol, Symbols, Words };

  Kind kind = Kind::Cause;
  const Rule* rule = nullptr;
  Severity severity = Severity::Error;
  Subject subject = Subject::Text;
  std::string_view meaning;
  /// If several causes fit: the most likely first, each with the command that tells it from the others.
  std::vector<std::string_view> causes;
  std::string_view advice;
  /// If the command that the log shows has an option that matches one of these shell patterns, the user has
  /// followed the advice already, and `next_advice` is given instead.
  std::string_view advised_options;
  std::string_view next_advice;
  /// The row applies only if the log has one of the first texts, and none of the second. Both are separated
  /// by `|`.
  std::string_view only_with;
  std::string_view never_with;
  std::vector<MessageForm> forms;
  Stage stage = Stage::Run;  ///< It is set for a whole table by at_stage().
};
using Messages = std::vector<Message>;

Messages at_stage(Stage stage, Messages rows);

Messages make_messages();
Messages configure_messages();
Messages compiler_messages();
Messages nvcc_messages();
Messages linker_messages();
Messages loader_messages();
Messages launcher_messages();
Messages scheduler_messages();
Messages mpi_messages();
Messages limit_messages();
Messages network_messages();
Messages nccl_messages();
Messages gpu_messages();
Messages benchmark_messages();
Messages crash_messages();

/// Every row. Where two match at the same word the first counts, so the particular comes before the general.
std::span<const Message> known_messages();

}  // namespace rules
