// The link commands of a project that is up to date, for which make itself prints none.
//
// `make -n -B` would print them, but it really runs every recipe that mentions $(MAKE) and really remakes
// included files. So the recipes are taken from make's database, and expanded by our own evaluator.
#pragma once

#include "linkcheck/elf/file_set.h"
#include "linkcheck/make/database.h"

namespace linkcheck {

/// The expanded recipe lines of each target, among the goals and all that they depend on, that is a program
/// or shared library or is made from objects. Prerequisites come first. `context` gives the folder.
Strings recipes_of_linked_targets(const MakeDatabase& database, const MakeContext& context, FileSet& files);

}  // namespace linkcheck
