#pragma once

#include "linkcheck/machine/machine.h"
#include "tool/report/result.h"

namespace tool {

/// Writes Make.NAME for what is installed, and says what was chosen. If something is missing, the result
/// says what, and nothing is written. Throws Error if the file exists.
Result write_make_arch(Machine& machine, const std::string& name);

}  // namespace tool
