#pragma once

#include <string>

#include "linkcheck/machine/machine.h"
#include "rules/finding.h"

namespace rules {

/// Checks a folder in which an Autoconf script has run: the probe at which it failed, or else make's links.
Report check_configure_folder(Machine& machine, const std::string& name, const std::string& target);

}  // namespace rules
