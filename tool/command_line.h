// Parses the command line.
#pragma once

#include <optional>

#include "tool/arguments/arguments.h"

namespace tool {

/// None if it only asked for help or the version, which is then printed. Throws Error on wrong usage.
std::optional<Arguments> parse_arguments(const Strings& words);

/// Only the command's name and the format, which can be had even from words that parse_arguments() refuses.
Arguments report_arguments(const Strings& words);

}  // namespace tool
