// Which BLAS and MPI the user has chosen, and the fixes that bring a library in while honouring that choice.
#pragma once

#include "rules/editor.h"
#include "rules/stack/mpi_install.h"

namespace rules {

/// The family that a -l or a library path names; null for anything else.
const Family* family_of_argument(const Argument& argument);
const Family* family_of_item(const LinkItem& item);
/// Whether the family is linked as several libraries that belong together.
bool comes_in_parts(const Family* family);

/// The family of this role that the options name, else that the subject does; null if it is left open.
const Family* chosen_family(Replay& replay, Role role);

/// Whether the program passes 64-bit integers to the BLAS; known only for a Make.<arch>.
std::optional<bool> wants_wide_integers(Replay& replay);

/// Libraries that define all the symbols, those of the chosen family first.
std::vector<Provider> providers_for(Replay& replay, SymbolOwner owner, const Strings& symbols);

/// `-L` as needed and `-l`, grouped if they are archives that need each other.
Strings link_words(Replay& replay, const Provider& provider);

/// The option without which a fix may not use this family, or replace this word; empty if it may.
std::string option_needed(Replay& replay, const Family* family, Span replaced = {});

/// Fixes that put each installed BLAS in place of the BLAS words that are there.
std::vector<Fix> blas_replacements(Replay& replay, const Strings& symbols);

/// Fixes that make wrappers, headers and libraries all come from one installed MPI.
std::vector<Fix> mpi_replacements(Replay& replay);

/// The BLAS symbols that the objects call.
Strings blas_symbols_used(const LinkResult& link);

}  // namespace rules
