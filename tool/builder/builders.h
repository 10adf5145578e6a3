// Compiles and links xhpl, once its Make.<arch> is known to be sound.
#pragma once

#include <set>

#include "linkcheck/subject/bundled_build.h"
#include "rules/examine/mend.h"
#include "tool/builder/build_folder.h"

namespace tool {

/// What a build made. Nothing is installed yet.
struct Products {
  std::string program;
  /// A tree's GPU shim, which lies beside the program under its soname. It is empty if there is none.
  std::string library;
  /// The headers and other files that the compiler says it read.
  std::set<std::string> files_read;
};

/// Each builds in the empty folder `work`, and throws StepFailed if a command fails.
Products build_bundled_solver(BuildFolder& folder, const std::string& work, BundledBuild& build);
Products build_tree(BuildFolder& folder, const std::string& work, const Mended& mended);

}  // namespace tool
