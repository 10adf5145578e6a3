// A linker's undefined symbols, which come by the hundred, as the few causes behind them.
#pragma once

#include <vector>

#include "rules/log/messages.h"

namespace rules {

/// A finding, and the part of the log that it points at.
struct LogFinding {
  Finding finding;
  LogWord range;
  int command_line = 0;  ///< Of the link command, if that is part of the evidence.
};

std::vector<LogFinding> explain_undefined_symbols(const LogText& log, const std::vector<Sighting>& sightings);

constexpr std::size_t kSymbolsShown = 10;

}  // namespace rules
