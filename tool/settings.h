// `.hpl-doctor.toml`. Its keys are a promise to users: add, but never rename or remove.
#pragma once

#include <string>
#include <vector>

#include "rules/finding.h"
#include "rules/image/policy.h"

namespace tool {

using namespace rules;

struct Waiver {
  std::string rule;
  std::string path;
  std::string reason;
  Location location;

  /// By the file that the finding is in, or by all the files that it is about.
  bool covers(const Finding& finding) const;
};

struct Settings {
  std::vector<Waiver> waivers;
  std::vector<ScopedEnvironment> environments;
};

/// Throws Error, with the line, for anything that is not understood.
Settings read_settings(const std::string& path);

}  // namespace tool
