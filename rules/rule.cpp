#include "rules/rule.h"

#include "linkcheck/support/text.h"

namespace rules {

const Rule* rule_named(std::string_view name) {
  const auto* found = linkcheck::find_first(kRules, [&](const Rule* rule) { return rule->name == name; });
  return found != nullptr ? *found : nullptr;
}

}  // namespace rules
