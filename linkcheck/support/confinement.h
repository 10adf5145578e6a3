#pragma once

#include <string>

namespace linkcheck {

/// From now on this thread, and every process that it starts, can write only below `folder` and to devices.
/// The kernel's Landlock enforces that. Where there is no Landlock (before Linux 5.13), nothing changes.
void confine_writes_to(const std::string& folder);

}  // namespace linkcheck
