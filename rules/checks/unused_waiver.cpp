// A waiver that excused nothing.
#include "rules/checks/unused_waiver.h"

#include <array>

#include "rules/rule.h"

namespace rules {
namespace {

constexpr std::array kTexts{RuleText{
    "unused-waiver", "A waiver in .hpl-doctor.toml covers no finding of this command.",
    "The fault has been mended, the file has moved, or the waiver is meant for another command or image.",
    "Remove the waiver if the fault is gone; if the file has moved, correct its path.",
    "Widening the path to `*`, which also hides the next fault of that rule."}};

}  // namespace

Finding unused_waiver(const std::string& rule, const std::string& path, Location location) {
  return {.rule = "unused-waiver",
          .severity = Severity::Note,
          .stage = Stage::Run,
          .message = sformat("the waiver of {} for {} is unused", rule, path),
          .advice = "remove it if the fault is gone",
          .location = std::move(location)};
}

extern const RuleFamily kUnusedWaiver{nullptr, kTexts};

}  // namespace rules
