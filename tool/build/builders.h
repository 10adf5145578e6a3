// Compiling and linking xhpl, once its Make.<arch> is known to be sound.
#pragma once

#include "rules/mend.h"
#include "tool/build/workshop.h"

namespace tool {

/// Each works in the empty folder `work`, and installs what it made.
void build_bundled_solver(Workshop& workshop, const std::string& work, BundledBuild& build);
void build_tree(Workshop& workshop, const std::string& work, const Mended& mended);

}  // namespace tool
