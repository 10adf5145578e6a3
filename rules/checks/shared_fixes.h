// Fixes that several rules share.
#pragma once

#include "rules/checks/check.h"

namespace rules {

/// Has `library` found in `folder`, by a new -L in front of it or in place of `replaced`.
Fix search_folder_fix(Replay& replay, const LinkItem& library, const std::string& folder,
                      const Argument* replaced);

/// Ways to make the program load `name` from `folder`, which is a path as the program sees it. None without a
/// link.
Fixes run_path_fixes(Replay& replay, const std::string& name, const std::string& folder);

/// Changes a Make.<arch>'s defines so that HPL spells its BLAS calls like `symbol`.
Fixes respell_blas_calls(Replay& replay, const std::string& symbol);

}  // namespace rules
