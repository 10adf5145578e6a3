#pragma once

#include <string>
#include <vector>

#include "rules/finding.h"

namespace rules {

/// The user's word that the findings of one rule in some files are no fault.
struct Waiver {
  const Rule* rule = nullptr;
  std::string path;  ///< A shell pattern.
  std::string reason;
  Location location;
};

/// The waivers that excuse the finding; none if it stands. One is enough if it matches the file that the
/// finding is in, or all the files that it is about. Otherwise each of its culprits needs one.
std::vector<const Waiver*> waivers_for(const Finding& finding, const std::vector<Waiver>& waivers);

}  // namespace rules
