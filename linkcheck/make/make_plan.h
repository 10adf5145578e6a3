// What an ordinary Makefile compiles, archives and links, learnt from a single `make -n`.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/elf/file_set.h"
#include "linkcheck/make/database.h"
#include "linkcheck/make/step.h"

namespace linkcheck {

struct MakePlan {
  /// The steps that make would take. If it would link nothing, the links that it has made before.
  std::vector<MakeStep> steps;
  /// The variables of the top make, with the line that sets each.
  std::map<std::string, MakeDatabase::Definition> variables;
  Strings folders;  ///< Those in which a make was started.
  Strings unknown;  ///< Why there may be more links.
};

/// `arguments` are make's: goals and VAR=value. Throws Error if make fails.
MakePlan plan_make(Toolchain& toolchain, FileSet& files, const std::string& makefile,
                   const Strings& arguments, const Environment& environment);

}  // namespace linkcheck
