#include "rules/checks/checks.h"

namespace rules {

const Rule kUnusedWaiver{
    "unused-waiver", "A waiver in .hpl-doctor.toml covers no finding of this command.",
    "The fault has been mended, the file has moved, or the waiver is meant for another command or image.",
    "Remove the waiver if the fault is gone; if the file has moved, correct its path.",
    "Widening the path to `*`, which also hides the next fault of that rule."};

Finding unused_waiver(const Waiver& waiver) {
  return {.rule = &kUnusedWaiver,
          .severity = Severity::Note,
          .stage = Stage::Run,
          .message = sformat("the waiver of {} for {} is unused", waiver.rule->name, waiver.path),
          .advice = "remove it if the fault is gone",
          .location = waiver.location};
}

}  // namespace rules
