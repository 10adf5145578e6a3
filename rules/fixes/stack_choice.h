// Which BLAS and MPI the user has chosen, and the fixes that bring a library in while honouring that choice.
#pragma once

#include "linkcheck/machine/mpi_install.h"
#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

/// The family of this role that the options name, else that the subject does; null if it is left open.
const Family* chosen_family(Replay& replay, Role role);

/// Libraries that define all the symbols, those of the chosen family first.
std::vector<Provider> providers_for(Replay& replay, SymbolOwner owner, const Strings& symbols);

/// `-L` as needed and `-l`, grouped if they are archives that need each other.
Strings link_words(Replay& replay, const Provider& provider);

/// The option without which a fix may not use this family, or replace this word; empty if it may.
std::string option_needed(Replay& replay, const Family* family, Span replaced = {});

/// Fixes that put each installed BLAS in place of the BLAS words that are there. With `folder`, only
/// the installs in that folder count.
Fixes blas_replacements(Replay& replay, const Strings& symbols, const std::string& folder = "/");

/// Fixes that make wrappers, headers and libraries all come from one installed MPI.
Fixes mpi_replacements(Replay& replay);

}  // namespace rules
