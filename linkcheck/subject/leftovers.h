// What a tree's own make has built, and can build again. This is the evidence on which `fix` removes files,
// so a file counts only if a step of make's writes it and it is of the kind that the step makes.
#pragma once

#include "linkcheck/make/make_replay.h"

namespace linkcheck {

/// The objects that are compiled with the user's settings, the stamps, and each archive that holds just those
/// objects.
Strings products_of_make(const MakeReplay& make, FileSet& disk);
/// The objects that a makefile compiles with settings of its own, as a GPU shim's does.
Strings independent_objects(const MakeReplay& make, FileSet& disk);

}  // namespace linkcheck
