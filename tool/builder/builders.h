// Compiles and links xhpl, once its Make.<arch> is known to be sound.
#pragma once

#include <set>

#include "linkcheck/subject/bundled_build.h"
#include "rules/examine/mend.h"
#include "tool/builder/build_folder.h"

namespace tool {

/// What a build made. Nothing is installed yet.
struct BuiltFiles {
  std::string program;
  /// A tree's own shared libraries, such as a GPU shim. They lie beside the program under their sonames.
  Strings libraries;
  /// The headers and other files that the compiler says it read.
  std::set<std::string> files_read;
};

/// Each builds in the empty folder `work`, and throws StepFailed if a command fails.
BuiltFiles build_bundled_solver(BuildFolder& folder, const std::string& work, BundledBuild& build);
BuiltFiles build_tree(BuildFolder& folder, const std::string& work, Replay& replay);

}  // namespace tool
