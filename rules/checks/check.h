// What every file of checks includes.
#pragma once

#include <array>

#include "linkcheck/support/path.h"
#include "rules/editor.h"
#include "rules/rule.h"

namespace rules {

using Fixes = std::vector<Fix>;

/// For a finding whose fixes are cheap to make.
inline std::function<Fixes()> offer(Fixes fixes) {
  return [fixes = std::move(fixes)] { return fixes; };
}

/// The first few names, and a count of the rest.
inline std::string some_of(const Strings& names, std::size_t most = 3) {
  if (names.size() <= most) return join(names, ", ");
  return sformat("{} and {} more", join({names.begin(), names.begin() + static_cast<long>(most)}, ", "),
                 names.size() - most);
}

}  // namespace rules
