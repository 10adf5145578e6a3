#pragma once

#include <string>

#include "linkcheck/subject/subject.h"
#include "linkcheck/subject/tree_layout.h"
#include "tool/arguments/arguments.h"

namespace tool {

/// That of the user's folder, unless an option names another benchmark.
const TreeLayout& layout_here(const Arguments& arguments);

/// The file that --arch names: Make.NAME here or, failing that, in the tree that --tree names. HPCC and HPCG
/// have a folder for it.
std::string make_arch_file(const Arguments& arguments);

/// The Make.<arch> of this name, with the command's VAR=value words as more of the user's text.
Subject make_arch_subject(const Arguments& arguments, const std::string& name);

/// Whether a file is to be taken for an ordinary Makefile.
bool is_ordinary_makefile(const Arguments& arguments, const std::string& name);

}  // namespace tool
