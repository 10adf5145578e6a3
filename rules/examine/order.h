#pragma once

#include <span>

#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

using Check = void (*)(Replay&, Findings&);

/// Every check, in the order in which the faults strike. That is also the order in which they are mended.
std::span<const Check> all_checks();

}  // namespace rules
