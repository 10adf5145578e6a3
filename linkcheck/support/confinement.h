#pragma once

#include <string>
#include "linkcheck/support/process.h"

namespace linkcheck {

/// Calls `start`, whose processes can write only below `folder` and to devices. The kernel's Landlock
/// enforces that. Where there is no Landlock (before Linux 5.13), they are not confined.
Outcome confined_to(const std::string& folder, const std::function<Outcome()>& start);

}  // namespace linkcheck
