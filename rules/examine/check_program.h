#pragma once

#include "rules/examine/mend.h"

namespace rules {

/// Checks a program or library, by the name that the user gave. The result has no replay if the file cannot
/// be loaded at all. Throws Error for an object file.
Mended check_program(Machine& machine, const std::string& name);

}  // namespace rules
