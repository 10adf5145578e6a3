#pragma once

#include <string>

#include "rules/finding.h"

namespace rules {

/// Only a note, since one file serves every command and every image of a project.
Finding unused_waiver(const std::string& rule, const std::string& path, Location location);

}  // namespace rules
