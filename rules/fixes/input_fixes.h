// Fixes for an input of the link that is missing or cannot be used.
#pragma once

#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

Fixes fixes_for_missing_file(Replay& replay, const InputProblem& problem);
Fixes fixes_for_missing_library(Replay& replay, const InputProblem& problem);
/// What to install, for when no fix holds.
std::string how_to_get(Replay& replay, const InputProblem& problem);
/// Fixes that name another installed copy in place of the one at `bad_path`.
Fixes other_copies(Replay& replay, const InputProblem& problem, const std::string& bad_path);
/// The -L that was most likely meant for this library, which is the nearest before it that names no folder.
const Argument* dead_folder_for(Replay& replay, Span library);

}  // namespace rules
