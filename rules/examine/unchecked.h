// One error can make other faults impossible to see. While a library is missing, an undefined symbol may be
// one of its own, or may have gone from another library. That is no matter while the error stands, but a
// waiver or a baseline must not turn it into a clean result.
#pragma once

#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

/// The faults that there may be in this state, and that none of its `findings` accounts for.
Findings find_unchecked(Replay& replay, const Findings& findings);

}  // namespace rules
