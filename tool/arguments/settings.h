// `.hpl-doctor.toml`. Its keys are a promise to users: add, but never rename or remove.
#pragma once

#include <string>
#include <vector>

#include "rules/image/policy.h"
#include "rules/waiver.h"

namespace tool {

using namespace rules;

struct Settings {
  std::vector<Waiver> waivers;
  std::vector<ScopedEnvironment> environments;
};

/// Throws Error, with the line, for anything that is not understood.
Settings read_settings(const std::string& path);

}  // namespace tool
