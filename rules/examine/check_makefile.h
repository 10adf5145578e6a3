#pragma once

#include <string>

#include "linkcheck/machine/machine.h"
#include "rules/finding.h"

namespace rules {

/// Checks every link that make would run for a target of an ordinary Makefile (its first, if empty).
/// It has the effects of `make -n`, and compiles what the links need into a scratch folder.
Report check_makefile(Machine& machine, const std::string& name, const std::string& target);

}  // namespace rules
