#pragma once

#include "rules/finding.h"

namespace rules {

/// One finding for each cause, most severe first. The files that it strikes join its `files`.
Findings by_root_cause(Findings findings);

}  // namespace rules
