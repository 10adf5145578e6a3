// Fixes that several rules share.
#pragma once

#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

/// Linker options, in the form that this driver passes on.
Strings for_linker(Replay& replay, const Strings& options);

/// Has `library` found in `folder`, by a new -L in front of it or in place of `replaced`.
Fix search_folder_fix(Replay& replay, const LinkItem& library, const std::string& folder,
                      const Argument* replaced);

/// Ways to make the program load `name` from `folder`, which is a path as the program sees it. None without a
/// link.
Fixes run_path_fixes(Replay& replay, const std::string& name, const std::string& folder);

/// The same for the folder of `copy`, worked out only when asked for.
std::function<Fixes()> offer_run_path(Replay& replay, const std::string& name, const std::string& copy);
std::string run_path_advice(const std::string& folder);
/// Completes a finding about `loaded` with the ways to load `better` in its place.
void offer_better_copy(Replay& replay, const LoadedObject& loaded, const std::string& better,
                       Finding& finding);

/// Changes the defines so that HPL spells its BLAS calls like `symbol`. None if nothing is compiled.
Fixes respell_blas_calls(Replay& replay, const std::string& symbol);

}  // namespace rules
