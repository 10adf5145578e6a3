#pragma once

#include <vector>

#include "linkcheck/driver/command.h"

namespace linkcheck {

/// The command's options, less those that name its output or make the compiler write any other file: lists of
/// dependencies, assembler listings, dumps and reports. Options that are handed on, as by `-Wp,`, count too.
std::vector<Argument> options_that_write_nothing(const Command& command);

}  // namespace linkcheck
