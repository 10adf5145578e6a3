// The MPI implementations that are installed, and their launchers.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/machine/machine.h"

namespace linkcheck {

struct MpiInstall {
  const Family* family = nullptr;
  /// Its C compiler wrapper, by name if PATH leads to it. A sysroot's MPI has none that runs here.
  std::string wrapper;
  std::string include;  ///< Set only if there is no wrapper.
  std::string library;
};

/// Best first. With --mpi, only those that it names.
std::vector<MpiInstall> find_mpi_installs(Machine& machine, const std::string& sysroot, Target target);
const Family* family_of_wrapper(Machine& machine, const std::string& path);

/// The flags that a plain compiler needs to use the install.
Strings mpi_compile_flags(Machine& machine, const MpiInstall& install);
Strings mpi_link_flags(Machine& machine, const MpiInstall& install);
/// The install's wrapper for the same language as `tool`, which is some other MPI's wrapper.
std::string wrapper_like(const std::string& tool, const MpiInstall& install);

struct Launcher {
  std::string path;
  const Family* family = nullptr;  ///< Null if it cannot be told.
};

/// Whether this is the mpiexec of HPE Cray PALS, which starts Cray MPICH and has options of its own.
bool is_pals(std::string_view launcher);

/// Those installed with `library` come first, then those on PATH, plain `mpirun` leading.
std::vector<Launcher> find_launchers(FileSet& files, const Environment& environment,
                                     const std::string& library);
/// What typing `mpirun` would start; the path is empty if nothing.
Launcher plain_launcher(FileSet& files, const Environment& environment);

}  // namespace linkcheck
