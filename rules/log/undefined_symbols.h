// A linker's undefined symbols, which come by the hundred, as the few causes behind them.
#pragma once

#include <cstddef>
#include <vector>

#include "rules/log/build_system.h"
#include "rules/log/sightings.h"

namespace rules {

/// Gives no more than `most` findings.
LogFindings explain_undefined_symbols(const LogText& log, const std::vector<Sighting>& sightings,
                                      const BuildSystem& build_system, std::size_t most);

}  // namespace rules
