// The findings of the messages that speak for themselves, or nearly so.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "rules/log/build_system.h"
#include "rules/log/sightings.h"

namespace rules {

/// One finding for all repeats of a message, and no more than `most` findings of one row.
LogFindings explain_messages(const LogText& log, const std::vector<Sighting>& sightings,
                             const BuildSystem& build_system, std::size_t most);

/// Notes that list the causes that fit, the most likely first.
Strings possible_causes(const std::vector<std::string_view>& causes);

}  // namespace rules
