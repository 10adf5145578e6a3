// One report for a project, out of the reports on its links.
#pragma once

#include "rules/finding.h"

namespace rules {

/// Leaves out a finding that another link has raised at the same place, since it has the same cause.
void add_link_report(Report& whole, Report link);

/// For fixes that hold, but that the user has to make.
void turn_fixes_into_advice(Report& report);

}  // namespace rules
