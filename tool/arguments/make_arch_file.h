#pragma once

#include <string>

#include "tool/arguments/arguments.h"

namespace tool {

/// The file that --arch names: Make.NAME here or, failing that, in the tree that --tree names.
std::string make_arch_file(const Arguments& arguments);

}  // namespace tool
