// From a pasted build or run log to its root causes. The log is data: nothing that it names is run or opened,
// since it may come from another machine.
#pragma once

#include <string>
#include <string_view>

#include "rules/finding.h"

namespace rules {

/// `name` is what locations call the log. If no cause is recognised, Report::unknown says so.
Report explain_log(const std::string& name, std::string_view text);

}  // namespace rules
