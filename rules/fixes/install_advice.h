// What to tell a user who lacks a library or a tool: the site's module if it has one, or else the command
// that installs it on the system in hand.
#pragma once

#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

/// For the headers and the libraries to link.
std::string how_to_install(Replay& replay, const Family& family);
/// For a library that the program needs when it starts, on the system or in the image where it runs.
std::string how_to_install_runtime(Replay& replay, const Family& family, const std::string& soname);
/// For a compiler, an MPI wrapper or another build tool; empty if we do not know it.
std::string how_to_install_tool(Machine& machine, const std::string& tool);

}  // namespace rules
