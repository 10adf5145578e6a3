// The known messages that a log holds.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "linkcheck/log/log_pattern.h"
#include "rules/log/messages.h"

namespace rules {

struct Sighting : LogMatch {
  const Message* message = nullptr;
};

struct Sightings {
  std::vector<Sighting> all;  ///< In the log's order.
  /// Where reading stopped because the log holds too many different messages; 0 if it was read to its end.
  std::size_t stopped_at = 0;
};

/// Looks only inside `ranges`. In a very long log, most repeats of a message are left out.
Sightings find_messages(const LogText& log, std::span<const LogRange> ranges);

/// A finding, and the part of the log that it points at.
struct LogFinding {
  Finding finding;
  LogRange range;
  /// It counts only if nothing in the log names a cause.
  bool is_symptom = false;
  int command_line = 0;  ///< Of a command in the log, if that is part of the evidence.
};
using LogFindings = std::vector<LogFinding>;

}  // namespace rules
