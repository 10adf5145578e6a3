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
       .forms = {{"configure error blas not found", "configure: error: BLAS not found"},
                 {"configure [0-9]* error blas not found", "configure:3327: error: BLAS not found"},
                 {"configure [0-9]* error could|cannot|unable not|to find blas|lapack",
                  "configure:3327: error: Could not find BLAS"},
                 {"configure error could|cannot|unable not|to find blas|lapack",
                  "configure: error: Could not find BLAS"}}},
      {.rule = &kDependencyNotFound,
       .meaning = "configure found no MPI",
       .advice = "load your MPI's module, and pass its wrapper: `./configure CC=mpicc`",
       .forms = {{"configure error mpi not found", "configure: error: MPI not found"},
                 {"configure [0-9]* error mpi not found", "configure:3327: error: MPI not found"},
                 {"configure [0-9]* error no mpi compiler found",
                  "configure:3327: error: No MPI compiler found"},
                 {"configure error no mpi compiler found", "configure: error: No MPI compiler found"}}},
      {.kind = Symptom,
       .rule = &kToolMissing,
       .meaning = "the build finds no {0} compiler",
       .advice = "install one or load its module, or name it with CC, CXX or FC",
       .forms =
           {{"error no {fortran|c|c++} compiler found", "configure: error: No Fortran compiler found."},
            {"the {cmake_*_compiler} * is not a full path",
             "The CMAKE_CUDA_COMPILER:\n\n    nvcc\n\n  is not a full path and was not found in the PATH."},
            {"no acceptable {c} compiler found", "configure: error: no acceptable C compiler found in $PATH"},
            {"no {cmake_*_compiler} could be found", "No CMAKE_Fortran_COMPILER could be found."}}},
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "configure needs {0} and does not find one that works",
       .advice = "name its folders with CPPFLAGS and LDFLAGS, or with its option in `./configure --help`; "
                 "config.log shows each attempt",
       .forms = {{"{blas|cblas|lapack|openblas|mkl|mpi|mpi.h|mpicc|cuda|nvcc|cublas|nccl|hwloc|libevent|pmi|"
                  "pmix|ucx} is required but",
                  "configure: error: A BLAS is required but was not found"},
                 {"configure error cannot|can|could|couldn|unable|did|didn|missing ... "
                  "{blas|cblas|lapack|openblas|mkl|mpi|mpi.h|mpicc|cuda|nvcc|cublas|nccl|hwloc|libevent|pmi|"
                  "pmix|ucx}",
                  "configure: error: cannot find a working MPI library"},
                 {"configure error "
                  "{blas|cblas|lapack|openblas|mkl|mpi|mpi.h|mpicc|cuda|nvcc|cublas|nccl|hwloc|libevent|pmi|"
                  "pmix|ucx} ... found|required|missing",
                  "configure: error: CUDA support is requested but cuda packages cannot be found"}}},
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "configure gave up when its test of {0} failed",
       .advice =
           "name its folders with CPPFLAGS and LDFLAGS, or install it; config.log shows why the test failed",
       .forms = {{"in {-l*} no configure error",
                  "checking for pdgemm_ in -lscalapack... no\nconfigure: error: giving up"}}},
      {.rule = &kSourceFault,
       .meaning = "MPICH's Fortran interface passes one routine arguments of different types, which gfortran "
                  "10 refuses",
       .advice = "pass configure FFLAGS=-fallow-argument-mismatch, and the same as FCFLAGS",
       .forms = {{"same routine with arguments of different types",
                  "will not compile files that call the same routine with arguments of different types."}}},
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "the {0} compiler cannot build or run a trivial program with the flags that it was given",
       .advice = "the compiler's own message is in config.log, or just below CMake's; run `hpl-doctor "
                 "explain` on it",
       .forms =
           {{"{c|c++|fortran} compiler cannot create executables",
             "configure: error: C compiler cannot create executables"},
            {"could not run a simple {fortran} program",
             "configure: error: Could not run a simple Fortran program.  Aborting."},
            {"compiling the {c|cxx|cuda|fortran} compiler identification source file * failed",
             "Compiling the CUDA compiler identification source file\n\"CMakeCUDACompilerId.cu\" failed."},
            {"cannot run {c|c++|fortran} compiled programs",
             "configure: error: cannot run C compiled programs."},
            {"the {c|c++|cxx|fortran|cuda} compiler * is not able to compile a simple test",
             "The C compiler\n \"/usr/bin/cc\"\n is not able to compile a simple test program."}}},
      {.rule = &kDependencyNotFound,
       .meaning = "CMake finds an MPI, but its test program does not build with this compiler",
       .advice = "remove CMakeCache.txt, and configure with the compiler that the MPI was built for; the "
                 "failed try is in CMakeFiles/CMakeError.log or CMakeConfigureLog.yaml",
       .forms = {{"could not find mpi_* missing mpi_*_works ... message could not find mpi",
                  "-- Could NOT find MPI_C (missing: MPI_C_WORKS)\nCMake Error at Args.cmake:230 "
                  "(message):\n  Could NOT find MPI (missing: MPI_C_FOUND)"}}},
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
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "the project's CMake code needs {0} and does not find it",
       .advice = "load its module, or remove CMakeCache.txt and pass -DCMAKE_PREFIX_PATH=DIR",
       .only_with = "CMake Error",
       .forms = {{"message "
                  "{blas|cblas|lapack|openblas|mkl|mpi|mpi.h|mpicc|cuda|nvcc|cublas|nccl|hwloc|libevent|pmi|"
                  "pmix|ucx} ... found",
                  "CMake Error at CMakeLists.txt:9 (message):\n  MPI was not found"},
                 {"message no|cannot|unable ... "
                  "{blas|cblas|lapack|openblas|mkl|mpi|mpi.h|mpicc|cuda|nvcc|cublas|nccl|hwloc|libevent|pmi|"
                  "pmix|ucx}",
                  "CMake Error at CMakeLists.txt:9 (message):\n  No usable BLAS"}}},
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "pkg-config does not find {0}",
       .advice = "add the folder of its .pc file to PKG_CONFIG_PATH, or install its development package",
       .forms = {{"package {*} was not found in the pkg-config search path",
                  "Package openblas was not found in the pkg-config search path."}}},
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "CMake does not know the command `{0}`",
       .advice = "the CMake, or the package that defines the command, is of another release than the project "
                 "expects; also look for a missing include()",
       .forms = {{"unknown cmake command {*}", "Unknown CMake command \"cuda_add_executable\"."}}},
      {.kind = Symptom,
       .rule = &kDependencyNotFound,
       .meaning = "CMake was not told which GPUs to compile for",
       .advice = "pass -DCMAKE_CUDA_ARCHITECTURES, as in 80 for an A100",
       .forms = {{"cuda_architectures is empty for target",
                  "CUDA_ARCHITECTURES is empty for target \"xhpl\"."}}},
      {.rule = &kDependencyNotFound,
       .meaning = "CMake does not find a working CUDA toolkit",
       .advice =
           "put the toolkit's bin folder on PATH, or pass -DCUDAToolkit_ROOT=DIR and -DCMAKE_CUDA_COMPILER",
       .forms = {{"find nvcc please set cudatoolkit_root",
                  "Could not find nvcc, please set CUDAToolkit_ROOT."},
                 {"failed to detect a default cuda architecture",
                  "Failed to detect a default CUDA architecture."},
                 {"cmake_cuda_architectures must be non-empty",
                  "CMAKE_CUDA_ARCHITECTURES must be non-empty if set."},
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
      {.rule = &kVersionSkew,
       .meaning = "the project needs CMake {0}, and this one is older",
       .advice = "load or install a newer CMake",
       .forms = {{"cmake {[0-9]*} or higher is required",
                  "CMake 3.18 or higher is required.  You are running version 3.10.2"}}},
      {.rule = &kVersionSkew,
       .meaning = "the project asks for the behaviour of a CMake so old that this one has dropped it",
       .advice = "pass -DCMAKE_POLICY_VERSION_MINIMUM=3.5",
       .forms = {{"compatibility with cmake [0-9]* has been removed",
                  "Compatibility with CMake < 3.5 has been removed from CMake."}}},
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
