#pragma once

#include <string>

#include "linkcheck/machine/machine.h"
#include "rules/finding.h"
#include "rules/waiver.h"

namespace rules {

/// Checks every link that make would run for a target of an ordinary Makefile (its first, if empty).
/// It has the effects of `make -n`, and compiles what the links need into a scratch folder.
Report check_makefile(Machine& machine, const std::string& name, const std::string& target);

struct MendedMakefile {
  Report report;
  Sources before;
  Sources after;
  /// The programs and objects whose commands have changed. make would take them for current.
  Strings stale;
};

/// As check_makefile(), with the fixes made in memory. None is kept if they would break another link.
MendedMakefile mend_makefile(Machine& machine, const std::string& name, const std::string& target,
                             const std::vector<Waiver>& waivers);

}  // namespace rules
