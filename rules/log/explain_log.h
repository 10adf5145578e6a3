// From a pasted build or run log to its root causes. The log is data: nothing that it names is run or opened,
// since it may come from another machine.
#pragma once

#include <string>

#include "rules/finding.h"

namespace rules {

/// `name` is what locations call the log. If the log shows neither a known cause nor a success,
/// Report::unknown says so. The text is taken over, because a long log is too large to copy.
Report explain_log(const std::string& name, std::string text);

}  // namespace rules
