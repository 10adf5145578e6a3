// What HPL's objects need from libraries, so that a link can be judged before they exist.
#pragma once

#include <string>
#include <string_view>

#include "linkcheck/driver/preprocess.h"
#include "linkcheck/knowledge/libraries.h"

namespace linkcheck {

/// The nine BLAS routines that netlib's HPL calls, by their bare names.
Strings netlib_blas_routines();
Strings netlib_mpi_functions();

/// One group of hpl/imports.txt: blas, mpi, cublas or cudart.
Strings solver_imports(std::string_view group);

/// The symbol that a call to the routine compiles to. A tree's own macros say; netlib's rules stand in.
std::string spell_blas_routine(const std::string& routine, const Preprocessed& source);
/// The MPI that a source was compiled for; null if it includes no mpi.h that we know.
const Family* mpi_family_of(const Preprocessed& source);
/// The define that makes HPL call `symbol`; empty if none does.
std::string define_for_spelling(std::string_view symbol);
constexpr std::string_view kSpellingDefines = "-DAdd_ -DAdd__ -DNoChange -DUpCase -DHPL_CALL_CBLAS";

/// The variables of a Make.<arch> that are its own, as against those that it takes from the environment.
constexpr std::string_view kMakeArchVariables =
    "ARCH TOPdir INCdir BINdir LIBdir HPLlib MPdir MPinc MPlib LAdir LAinc LAlib F2CDEFS HPL_* CC CCFLAGS "
    "CCNOOPT LINKER LINKFLAGS OMP_DEFS";

}  // namespace linkcheck
