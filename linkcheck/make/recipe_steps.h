// The compilers, archivers and linkers that a printed command line would start.
#pragma once

#include <vector>

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/make/step.h"

namespace linkcheck {

/// The backticks that supply words to a compiler or archiver. Those of other commands are never run.
Strings substitutions_for_tools(const std::string& line, const std::string& folder,
                                const Environment& environment);

std::vector<MakeStep> steps_of_line(Toolchain& toolchain, const std::string& line, std::string folder,
                                    const Environment& environment);

/// What a script prints when it can write only into the toolchain's scratch folder.
std::string run_confined(Toolchain& toolchain, const std::string& script, const std::string& folder,
                         const Environment& environment);

}  // namespace linkcheck
