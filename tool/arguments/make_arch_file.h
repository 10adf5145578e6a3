#pragma once

#include <string>

#include "linkcheck/subject/subject.h"
#include "tool/arguments/arguments.h"

namespace tool {

/// The file that --arch names: Make.NAME here or, failing that, in the tree that --tree names.
std::string make_arch_file(const Arguments& arguments);

/// The Make.<arch> of this name, with the command's VAR=value words as more of the user's text.
Subject make_arch_subject(const Arguments& arguments, const std::string& name);

/// Whether a file is to be taken for an ordinary Makefile.
bool is_ordinary_makefile(const Arguments& arguments, const std::string& name);

}  // namespace tool
