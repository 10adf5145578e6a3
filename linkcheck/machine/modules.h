// The modules that Lmod or Environment Modules could load. Their files are read, and never run.
#pragma once

#include "linkcheck/fs/root.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

/// The modules on MODULEPATH that have one of the blank-separated `names` and are not loaded, as `module
/// load` takes them. If some of them are seen to hold the library `file`, the others are left out.
Strings loadable_modules(Root& root, const Environment& environment, std::string_view names,
                         const std::string& file = {});

}  // namespace linkcheck
