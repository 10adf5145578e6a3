#pragma once

#include "linkcheck/load/loader.h"

namespace tool {

/// Each library under the first object that needs it, with why that file won and what was skipped.
linkcheck::Strings render_library_tree(const linkcheck::LoadResult& load);

}  // namespace tool
