// The messages of other tools that name a cause. Teaching `explain` a new one is a new row in messages.cpp.
#pragma once

#include <string_view>
#include <vector>

#include "rules/log/log_text.h"

namespace rules {

/// What a message means. In its texts {0} and {1} stand for what the pattern captured.
struct Meaning {
  /// All but the first need other messages, or the link command, to be understood.
  enum class Kind {
    Plain,
    Undefined,
    LibraryNotFound,
    SkippedIncompatible,
    DependencyNotFound,
    DefinedIndirectly,
    NotFoundAtLoad,
    TooFewRanks,
    Failure,  ///< Says that something failed, and not why.
  };
  /// What the captures are. The Symbols of all sightings go into one finding.
  enum class Subject { Text, File, FileAndSymbol, Symbols };

  Kind kind = Kind::Plain;
  const Rule* rule = nullptr;
  Stage stage = Stage::Link;
  std::string_view message;
  std::string_view advice;
  Subject subject = Subject::Text;
  Severity severity = Severity::Error;
  /// LogPatterns, separated by `;`.
  std::string_view patterns;
};

struct Sighting : LogPattern::Match {
  const Meaning* meaning = nullptr;
};

/// The known messages in the log, in order.
std::vector<Sighting> find_messages(const LogText& log);

}  // namespace rules
