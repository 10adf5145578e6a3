#include "rules/log/build_system.h"

#include <array>

#include "linkcheck/support/text.h"

namespace rules {
namespace {

using namespace linkcheck;

// One that drives another comes before it: Spack runs configure, and configure can build HPL's tree.
constexpr auto kBuildSystems = std::to_array<BuildSystem>({
    {.signs = "found in build log|/spack/env/|spack-stage",
     .libraries = "to the package's dependencies, or as ldlibs= in its Spack spec",
     .link_flags = "as ldflags= in the Spack spec",
     .include_flags = "as cppflags= in the Spack spec",
     .compile_flags = "as cflags= in the Spack spec",
     .mpi_wrapper = "the package's recipe must depend on mpi and pass on spec['mpi'].mpicc"},
    {.signs = "CMakeFiles/|CMake Error|] Linking |] Building ",
     .libraries = "to the target's target_link_libraries()",
     .link_flags = "with target_link_directories()",
     .include_flags = "with target_include_directories()",
     .compile_flags = "to CMAKE_C_FLAGS",
     .mpi_wrapper = "in CMake, link the target with MPI::MPI_C, or pass -DCMAKE_C_COMPILER=mpicc",
     .verbose_build = "cmake --build . --verbose"},
    {.signs = "configure:|-DHAVE_CONFIG_H|libtool|  CCLD |../src/libhpl.a",
     .libraries = "to LIBS when you run configure",
     .link_flags = "to LDFLAGS when you run configure",
     .include_flags = "to CPPFLAGS when you run configure",
     .compile_flags = "to CFLAGS when you run configure",
     .mpi_wrapper = "run configure with CC=mpicc",
     .verbose_build = "make V=1"},
    {.signs = "Make.top|Make.inc|.grd|libhpl.a|HPL_pddriver|hpl_pmisc.h",
     .libraries = "at the end of LAlib in Make.<arch>",
     .link_flags = "to LAlib or MPlib in Make.<arch>",
     .include_flags = "to LAinc or MPinc in Make.<arch>",
     .compile_flags = "to CCFLAGS in Make.<arch>",
     .mpi_wrapper = "set CC and LINKER to mpicc in Make.<arch>"},
});

constexpr BuildSystem kPlainCommand{
    .libraries = "at the end of the link command",
    .link_flags = "to the link command",
    .include_flags = "to the compile command",
    .compile_flags = "to the compile command",
    .mpi_wrapper = "use mpicc, mpicxx or mpifort in place of the plain compiler"};

}  // namespace

std::string BuildSystem::fill_in(std::string_view advice) const {
  std::string text = replace_all(advice, "{libraries}", libraries);
  text = replace_all(text, "{link_flags}", link_flags);
  text = replace_all(text, "{include_flags}", include_flags);
  text = replace_all(text, "{compile_flags}", compile_flags);
  return replace_all(text, "{mpi_wrapper}", mpi_wrapper);
}

const BuildSystem& build_system_near(const LogText& log, LogRange place) {
  const BuildSystem* found = find_first(
      kBuildSystems, [&](const BuildSystem& system) { return log.mentions_near(place, system.signs); });
  return found != nullptr ? *found : kPlainCommand;
}

}  // namespace rules
