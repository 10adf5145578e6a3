// One report for a project, out of the reports on its links.
#pragma once

#include <functional>
#include <span>

#include "linkcheck/make/step.h"
#include "rules/examine/mend.h"

namespace rules {

/// Leaves out a finding that another link has raised at the same place, since it has the same cause.
void add_link_report(Report& whole, Report link);

/// For fixes that hold, but that the user has to make.
void turn_fixes_into_advice(Report& report);

/// A link of a generated build, examined as a command.
struct CheckedLink {
  const MakeStep& step;
  const Sources& command;  ///< The text that the findings' spans are in.
  Strings added;           ///< The words that the fixes together put on the command.
  Findings& findings;
};

/// Checks each link. `reword` puts its findings in the terms of the generator, before their fixes become
/// advice.
Report check_generated_links(Machine& machine, std::span<const MakeStep> steps,
                             const std::function<void(const CheckedLink&)>& reword);

}  // namespace rules
