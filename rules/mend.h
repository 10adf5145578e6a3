// The one loop that finds a fault, tries its fixes in the replay, assumes the first that holds, and goes on.
#pragma once

#include <memory>

#include "rules/finding.h"
#include "rules/replay.h"
#include "rules/rule.h"

namespace rules {

struct Mended {
  /// Every fault of the subject as it was given. Those with a fix are gone from `replay`.
  Report report;
  Sources original;
  std::unique_ptr<Replay> replay;

  /// Each file that a fix has edited, before and after.
  std::vector<std::pair<const SourceFile*, const SourceFile*>> changed_files() const;
};

enum class Assume {
  /// Only fixes that may be applied, and none for a waived finding: the result can be written out.
  Automatic,
  /// Also those that need an option or are waived, so that the faults behind them come to light.
  Anything,
};

Mended mend(Machine& machine, const Subject& subject, Assume assume,
            std::span<const RuleFamily* const> families = rule_families());

/// What an automatic mending fixed, and then all that is left, with the options that would fix it.
Report report_with_rest(Machine& machine, const Mended& automatic);

/// The findings of one state, with no fix tried.
Findings examine(Replay& replay);

}  // namespace rules
