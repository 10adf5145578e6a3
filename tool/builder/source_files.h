// Finds the source files that are installed with hpl-doctor, and lists the files below a folder.
#pragma once

#include <string>
#include <string_view>

#include "linkcheck/support/text.h"

namespace tool {

/// The folder that holds the solver's source and the DGEMM probe.
std::string shared_data_folder();

/// Every file below a folder whose name matches one of the patterns, sorted.
linkcheck::Strings files_below(const std::string& folder, std::string_view patterns);

}  // namespace tool
