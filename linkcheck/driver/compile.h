// Compiling a user's source only to learn its symbols, so that nothing is left among the user's files.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/driver/toolchain.h"

namespace linkcheck {

constexpr std::chrono::seconds kCompileTimeLimit{600};

/// Compiles one source with the command's options, and returns the object, which lies in the toolchain's
/// scratch folder. Fortran modules go there too, where later sources find them. Throws Error if it fails.
std::string compile_into_scratch(Toolchain& toolchain, const Command& command, const std::string& source);

/// Compiles the commands' sources on all cores, so that compile_into_scratch() finds them done. It leaves
/// Fortran, whose modules impose an order, and failures, which are to be reported in order.
void compile_ahead(Toolchain& toolchain, const std::vector<Command>& commands);

}  // namespace linkcheck
