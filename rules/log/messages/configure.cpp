// What configure, CMake and Spack print. Their failed probes are left out before these are sought.
#include "rules/log/messages.h"

namespace rules {

Messages configure_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kDependencyNotFound,
       .meaning = "configure found no BLAS among the names and folders that it tries",
       .advice = "name yours, as in `./configure LDFLAGS=-L/opt/blis/lib LIBS=-lblis`; config.log shows each "
                 "attempt",
       .forms = {{"error blas not found", "configure: error: BLAS not found"},
                 {"error could|cannot|unable not|to find blas|lapack",
                  "configure: error: Could not find BLAS"}}},
      {.rule = &kDependencyNotFound,
       .meaning = "configure found no MPI",
       .advice = "load your MPI's module, and pass its wrapper: `./configure CC=mpicc`",
       .forms = {{"error mpi not found", "configure: error: MPI not found"},
                 {"error no mpi compiler found", "configure: error: No MPI compiler found"}}},
      {.kind = Symptom,
       .rule = &kToolMissing,
       .meaning = "the build finds no {0} compiler",
       .advice = "install one or load its module, or name it with CC, CXX or FC",
       .forms = {{"error no {fortran|c|c++} compiler found", "configure: error: No Fortran compiler found."},
                 {"no acceptable {c} compiler found",
                  "configure: error: no acceptable C compiler found in $PATH"},
                 {"no {cmake_*_compiler} could be found", "No CMAKE_Fortran_COMPILER could be found."}}},
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "the {0} compiler cannot build or run a trivial program with the flags that it was given",
       .advice = "the compiler's own message is in config.log, or just below CMake's; run `hpl-doctor "
                 "explain` on it",
       .forms = {{"{c|c++|fortran} compiler cannot create executables",
                  "configure: error: C compiler cannot create executables"},
                 {"cannot run {c|c++} compiled programs",
                  "configure: error: cannot run C compiled programs."},
                 {"the {c|c++|cxx|fortran|cuda} compiler * is not able to compile a simple test",
                  "The C compiler\n \"/usr/bin/cc\"\n is not able to compile a simple test program."}}},
      {
          .rule = &kDependencyNotFound,
          .meaning = "CMake needs {0} and does not find it",
          .causes = {"it is installed where CMake does not look: `cmake --debug-find` lists the places tried",
                     "it is found but does not link: the failed try is in CMakeFiles/CMakeError.log or "
                     "CMakeConfigureLog.yaml",
                     "only its run-time package is installed: look for its headers and its unnumbered .so"},
          .advice = "remove CMakeCache.txt, then pass -DCMAKE_PREFIX_PATH=DIR; a BLAS is chosen with "
                    "-DBLA_VENDOR, and "
                    "an MPI with -DMPI_C_COMPILER",
          .forms = {{"message could not find {*}",
                     "CMake Error at FindPackageHandleStandardArgs.cmake:230 (message):\n"
                     "  Could NOT find BLAS (missing: BLAS_LIBRARIES)"},
                    {"find a package configuration file provided by {*} with any",
                     "Could not find a package configuration file provided by \"MKL\" with any of"},
                    {"message a required library with {*} api not found",
                     "CMake Error at FindBLAS.cmake:690 (message):\n  A required library with BLAS API not "
                     "found."}},
      },
      // Without an error of CMake's, the paste is either an excerpt or about an optional package.
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "CMake does not find {0}",
       .advice = "remove CMakeCache.txt, then pass -DCMAKE_PREFIX_PATH=DIR; `cmake --debug-find` lists the "
                 "places tried",
       .never_with = "CMake Error|Build files have been written",
       .forms = {{"could not find {blas|lapack|mpi|mpi_*|cuda*|nccl|mkl|openblas} missing",
                  "-- Could NOT find MPI_C (missing: MPI_C_LIB_NAMES MPI_C_HEADER_DIR MPI_C_WORKS)"},
                 {"library with {blas|lapack} api not found", "-- A library with BLAS API not found."}}},
      {.rule = &kDependencyNotFound,
       .meaning = "CMake does not find the CUDA toolkit",
       .advice =
           "put the toolkit's bin folder on PATH, or pass -DCUDAToolkit_ROOT=DIR and -DCMAKE_CUDA_COMPILER",
       .forms = {{"find nvcc please set cudatoolkit_root",
                  "Could not find nvcc, please set CUDAToolkit_ROOT."},
                 {"failed to find nvcc", "Failed to find nvcc."},
                 {"specify cuda_toolkit_root_dir", "Specify CUDA_TOOLKIT_ROOT_DIR"}}},
      {.rule = &kDependencyNotFound,
       .meaning = "CMake left `{0}` unset, because it did not find that library",
       .advice =
           "set the variable with -D, or pass -DCMAKE_PREFIX_PATH=DIR; if this release of the library has no "
           "such file, use a newer CMake",
       .forms = {{"cannot find {-l*-notfound}", "/usr/bin/ld: cannot find -lBLAS_LIBRARY-NOTFOUND"},
                 {"and tested correctly in the cmake files {*}",
                  "Please set them or make sure they are set and tested correctly in the CMake "
                  "files:\nBLAS_LIBRARY"}}},
      {.kind = Failure,
       .forms = {{"configure error", "configure: error: in `/hpl':"},
                 {"cmake error at", "CMake Error at CMakeLists.txt:3 (project):"},
                 {"error|errors found in build log", "2 errors found in build log:"}}},
      {.kind = Success,
       .forms = {{"configure exit 0", "configure: exit 0"},
                 {"config.status creating|executing *", "config.status: creating Makefile"},
                 {"files have been written to *", "-- Build files have been written to: /hpl/build"},
                 {"100% built target *", "[100%] Built target xhpl"},
                 {"successfully installed *", "==> hpl: Successfully installed hpl-2.3-abcdefg"}}},
  };
  return at_stage(Stage::Make, std::move(rows));
}

}  // namespace rules
