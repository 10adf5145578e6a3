// The rules. Each file in checks/ holds a check, its fixes, and the text that `explain` prints.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rules/finding.h"

namespace rules {

class Replay;

struct RuleText {
  std::string_view name;
  std::string_view fault;
  std::string_view cause;
  std::string_view remedy;
  std::string_view wrong_remedy;  ///< What people often try.
};

struct RuleFamily {
  void (*check)(Replay&, Findings&);  ///< Null if another family's check raises these.
  std::span<const RuleText> texts;
};

/// In the order in which the faults strike, which is the order in which they are mended.
std::span<const RuleFamily* const> rule_families();
std::vector<const RuleText*> rule_texts();

}  // namespace rules
