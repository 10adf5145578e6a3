// What is known of HPL's own conventions, and of the bundled solver's needs.
#pragma once

#include <string>
#include <string_view>

#include <array>
#include "linkcheck/driver/preprocess.h"
#include "linkcheck/knowledge/libraries.h"

namespace linkcheck {

/// One group of hpl/imports.txt: blas, mpi, cublas or cudart.
Strings solver_imports(std::string_view group);

/// The symbol that a call to the routine compiles to. A tree's own macros say; netlib's rules stand in.
std::string spell_blas_routine(const std::string& routine, const Preprocessed& source);
/// The MPI that a source was compiled for; null if it includes no mpi.h that we know.
const Family* mpi_family_of(const Preprocessed& source);
/// The define that makes HPL call `symbol`; empty if none does.
std::string define_for_spelling(std::string_view symbol);
constexpr std::string_view kSpellingDefines =
    "-DAdd_ -DAdd__ -DNoChange -DUpCase -DHPL_CALL_CBLAS -DHPL_CALL_VSIPL";

/// A setting that has the same meaning in every working Make.<arch>, with the value that netlib's templates
/// give it.
struct UsualSetting {
  std::string_view variable;
  std::string_view value;
};
inline constexpr auto kUsualSettings =
    std::to_array<UsualSetting>({{"SHELL", "/bin/sh"},
                                 {"MAKE", "make"},
                                 {"CD", "cd"},
                                 {"CP", "cp"},
                                 {"LN_S", "ln -s"},
                                 {"MKDIR", "mkdir -p"},
                                 {"RM", "rm -f"},
                                 {"TOUCH", "touch"},
                                 {"ARCHIVER", "ar"},
                                 {"ARFLAGS", "r"},
                                 {"RANLIB", "echo"},
                                 {"INCdir", "$(TOPdir)/include"},
                                 {"BINdir", "$(TOPdir)/bin/$(ARCH)"},
                                 {"LIBdir", "$(TOPdir)/lib/$(ARCH)"},
                                 {"HPLlib", "$(TOPdir)/lib/$(ARCH)/libhpl.a"}});
/// Empty for any other variable.
std::string usual_value_of(std::string_view variable);

/// A fork of HPL that sends dgemm and dtrsm to the GPU through a shared library of its own, the shim.
struct GpuFork {
  std::string_view shim_family;  ///< The shim's id among the families of libraries.
  std::string_view shim_folder;
  std::string_view libraries;  ///< What LAlib starts with.
  std::string_view flags;
  int block_size = 0;
  double panel_entries = 0;  ///< The most numbers that a rank's part of a panel may hold.
};
/// NVIDIA's hpl-2.0_FERMI.
inline constexpr GpuFork kFermi{"fermi",    "src/cuda", "-L$(TOPdir)/src/cuda -ldgemm",
                                "-fopenmp", 768,        1 << 27};

/// The variables of a Make.<arch> that are its own, as against those that it takes from the environment.
constexpr std::string_view kMakeArchVariables =
    "ARCH TOPdir INCdir BINdir LIBdir HPLlib MPdir MPinc MPlib LAdir LAinc LAlib F2CDEFS HPL_* CC CCFLAGS "
    "CCNOOPT LINKER LINKFLAGS OMP_DEFS";

}  // namespace linkcheck
