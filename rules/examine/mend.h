// The one loop that finds a fault, tries its fixes in the replay, assumes the first that holds, and goes on.
#pragma once

#include <memory>

#include "linkcheck/replay/replay.h"
#include "rules/examine/order.h"
#include "rules/finding.h"
#include "rules/waiver.h"

namespace rules {

struct Mended {
  /// Every fault of the subject as it was given. Those with a fix are gone from `replay`.
  Report report;
  Sources original;
  std::unique_ptr<Replay> replay;
};

/// Each file on disk whose text the fixes have changed, as it was and as it is now.
std::vector<std::pair<const SourceFile*, const SourceFile*>> changed_files(const Sources& before,
                                                                           const Sources& after);

/// Assumes every fix that holds, even one that needs an option, so that the faults behind it come to light.
Mended diagnose(Machine& machine, const Subject& subject, std::span<const Check> checks = all_checks());
/// Assumes only fixes that may be applied, and none for a waived finding, so the result can be written out.
Mended mend(Machine& machine, const Subject& subject, const std::vector<Waiver>& waivers);

/// What mend() fixed, and then all that is left, with the options that would fix it.
Report report_with_rest(Machine& machine, const Mended& mended);

/// The findings of one state, with no fix tried.
Findings examine(Replay& replay);

}  // namespace rules
