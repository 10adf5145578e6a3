#pragma once

#include <string>

#include "linkcheck/machine/machine.h"
#include "rules/finding.h"

namespace rules {

/// Checks the links of a folder that CMake has configured: those of a target, or of all if it is empty.
Report check_cmake_folder(Machine& machine, const std::string& name, const std::string& target);

}  // namespace rules
