// What a tree's own make has built, and can build again. This is the evidence on which `fix` removes files,
// so a file counts only if all of it fits: its place, its kind, its source, and a makefile that names it.
#pragma once

#include "linkcheck/subject/tree_build.h"

namespace linkcheck {

/// The objects and stamps of this architecture, and its libhpl.a if that holds just those objects.
Strings products_of_make(const TreeBuild& tree, FileSet& files);

/// The objects in a folder that its Makefile compiles from a source there or in the folder above.
Strings objects_made_in(const std::string& folder, FileSet& files);

}  // namespace linkcheck
