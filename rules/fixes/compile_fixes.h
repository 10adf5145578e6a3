// Fixes that change how a tree's sources are compiled, or the sources themselves.
#pragma once

#include "linkcheck/knowledge/removed_calls.h"
#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

/// One edit for each line of a tree's file that holds `from` and `context`, and is no comment of make's.
std::vector<SourceEdit> replace_in(Replay& replay, const std::string& file, const std::string& from,
                                   const std::string& to, std::string_view context = {});
/// Ways to give flags to a compile command: through the setting, in its own variable, or in its makefile.
Fixes add_compile_flags(Replay& replay, const CompileCommand& compile, Setting setting, const Strings& flags);
/// Edits that put `words`, which may be none, wherever the user has written this flag.
std::vector<Edit> replace_everywhere(Replay& replay, const Argument& flag, const Strings& words);
/// The user's compiler, with what it needs to find their mpi.h.
Strings compiler_for_mpi_code(Replay& replay);
/// None unless CC is a C++ compiler.
Fixes use_c_compiler(Replay& replay);
/// Ways to make the sources call the successors of removed functions.
Fixes call_successors(Replay& replay, const std::vector<const RemovedCall*>& calls);

}  // namespace rules
