// Tells whether anything that xhpl was made from has changed.
//
// Inputs are of two kinds. The commands, settings, sources and libraries are known before the build, and make
// up its fingerprint. The headers are known only afterwards, from the dependency files of the compiler's -MD.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "rules/examine/mend.h"

namespace tool {

/// A digest of all that is known about a build before it starts.
std::string fingerprint_of(const rules::Mended& mended);

/// A digest of each file's real path, size and time of change.
std::string state_of(const std::set<std::string>& paths);

bool any_changed_between(const std::set<std::string>& paths, std::filesystem::file_time_type start,
                         std::filesystem::file_time_type end);

/// Whether the compiler is of a kind that takes -MD.
bool writes_dependency_files(const linkcheck::Command& compiler);

/// The prerequisites in a file that -MD wrote, as the compiler named them.
linkcheck::Strings read_dependency_file(const std::string& path);

}  // namespace tool
