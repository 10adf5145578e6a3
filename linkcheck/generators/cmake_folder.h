// A folder that CMake has configured, read from its generator's own listings. CMake itself is never run.
#pragma once

#include <map>
#include <string>

#include "linkcheck/make/make_plan.h"

namespace linkcheck {

/// The entries of CMakeCache.txt, by name.
struct CacheEntry {
  std::string type;
  std::string value;
};
using CMakeCache = std::map<std::string, CacheEntry>;

struct CMakeFolder {
  CMakeCache cache;
  /// The project's own CMakeLists.txt and .cmake files.
  Strings list_files;
  /// The compiles that are due, and every archive and link.
  std::vector<MakeStep> steps;
  Strings unknown;
};

/// `target` is empty for all that a plain build makes. Throws Error if the folder has no build system that
/// can be read.
CMakeFolder read_cmake_folder(Toolchain& toolchain, Root& disk, const std::string& folder,
                              const std::string& target, const Environment& environment);

/// The name of the target that a link makes.
std::string cmake_target_of(const MakeStep& link);

}  // namespace linkcheck
