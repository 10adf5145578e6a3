#include "rules/log/messages.h"

#include <array>
#include <unordered_map>

namespace rules {
namespace {

using enum Meaning::Kind;
using Subject = Meaning::Subject;

// Where two rows match at one word the first counts, so the particular comes before the general.
constexpr auto kMeanings = std::to_array<Meaning>({
    // make and the shell.
    {.rule = &kTopdirWrong,
     .stage = Stage::Make,
     .message = "Make.inc leads nowhere, so TOPdir is not this tree",
     .advice = "set TOPdir to the folder that holds Make.top, and remove the old Make.inc links too; "
               "`hpl-doctor fix Make.<arch>` does both",
     .patterns = "make.inc no such file; rule to make target make.inc"},
    {.rule = &kArchMismatch,
     .stage = Stage::Make,
     .message = "make looks for {0}, which is not there",
     .advice = "make `arch=NAME`, the ARCH line and the suffix of Make.NAME agree",
     .subject = Subject::File,
     .patterns = "{make.*} no such file"},
    {.rule = &kStrayCharacter,
     .stage = Stage::Make,
     .message = "ar was given the folder {0} as its archive, so a blank has split a path",
     .advice = "remove the blank or carriage return at the end of the ARCH line",
     .subject = Subject::File,
     .patterns = "ar|*/ar {*/lib/*[!a]|*/lib/*[!.]a} file format not recognized;"
                 "ar|*/ar {*/lib/*} is a directory"},
    {.rule = &kStrayCharacter,
     .stage = Stage::Make,
     .message = "make cannot read the line at {0}",
     .advice = "look for a blank after a backslash on the line before, or a recipe indented without a tab",
     .patterns = "{*:[0-9]*} [*][*][*] missing separator"},
    {.rule = &kToolMissing,
     .stage = Stage::Make,
     .message = "the command `{0}` does not exist",
     .advice = "load its module, or name one that is installed",
     .subject = Subject::File,
     .patterns = "{*} command not found; sh|*/sh [0-9]* {*} not found; make|make?[0-9]* {*} no such file"},
    {.rule = &kToolMissing,
     .stage = Stage::Compile,
     .message = "the MPI wrapper's compiler `{0}` does not exist",
     .advice = "install it, or use the C wrapper (mpicc) for both CC and LINKER",
     .patterns = "unable to find the specified compiler {*} in your path"},
    {.rule = &kPathMissing,
     .stage = Stage::Make,
     .message = "make needs {0}, which is not there",
     .advice = "correct the variable that this path comes from",
     .subject = Subject::File,
     .patterns = "rule to make target {*} needed by"},

    // Compilers.
    {.rule = &kPathMissing,
     .stage = Stage::Compile,
     .message = "the compiler cannot find the header {0}",
     .advice = "add -I for the folder that holds it; for mpi.h, compile with mpicc",
     .subject = Subject::File,
     .patterns = "{*.h|*.hpp|*.cuh} no such file; {*.h|*.hpp|*.cuh} file not found; open source file {*};"
                 "open|find include file {*}"},
    {.rule = &kPathMissing,
     .stage = Stage::Compile,
     .message = "the compiler cannot find the Fortran module {0}",
     .advice = "compile the module's source first, or add -I for the folder that holds it",
     .subject = Subject::File,
     .patterns = "open module file {*.mod}; compiled module file check include paths {*}"},
    {.rule = &kFlagUnsupported,
     .stage = Stage::Compile,
     .message = "this CUDA toolkit cannot compile for `{0}`",
     .advice = "use a toolkit that supports your GPU; drop the target only if it is not your GPU's",
     .patterns = "unsupported gpu architecture {*}; value {sm_*|compute_*} is not defined for option"},
    {.rule = &kMpiLauncherMismatch,
     .stage = Stage::Run,
     .message = "the launcher does not know `{0}`, which is most likely another MPI's option",
     .advice = "start xhpl with the mpirun of the MPI that it was linked with",
     .patterns =
         "match_arg* (* unrecognized argument {*}; mpirun*|mpiexec*|orterun* error unknown option {*}"},
    {.rule = &kFlagUnsupported,
     .stage = Stage::Compile,
     .message = "the compiler ignores `{0}`",
     .advice = "use this compiler's spelling of it, or remove it",
     .severity = Severity::Warning,
     .patterns = "ignoring unknown option {-*}; *warning-unknown switch {-*}"},
    {.rule = &kFlagUnsupported,
     .stage = Stage::Compile,
     .message = "the compiler or linker rejects `{0}`",
     .advice = "use this tool's spelling of it; nvcc passes host flags on with -Xcompiler",
     .patterns =
         "unrecognized command-line option {-*}; unrecognized command line option {-*};"
         "unrecognized option {-*}; error|fatal unknown|unsupported option {*}; unknown argument {-*};"
         "{--*} unknown option; *error-unknown switch {-*}; error option {-*} is not supported;"
         "bad value {*} for -march=|-mtune= switch"},
    {.rule = &kVersionSkew,
     .stage = Stage::Compile,
     .message = "the host compiler is newer than this CUDA toolkit supports",
     .advice = "give nvcc an older one with -ccbin",
     .patterns = "unsupported gnu|clang version"},
    {.rule = &kRemovedMpiApi,
     .stage = Stage::Compile,
     .message = "this MPI has dropped calls that the source uses",
     .advice = "use HPL 2.3, or add -DHPL_NO_MPI_DATATYPE to HPL_OPTS",
     .subject = Subject::Symbols,
     .patterns = "{mpi_*} was removed in mpi-3.0"},

    // Linkers.
    {.rule = &kMissingDeviceLink,
     .message = "device code uses symbols from another file, which no device link has supplied",
     .advice = "compile every .cu file with -rdc=true, and link them all with nvcc",
     .subject = Subject::Symbols,
     .patterns = "nvlink error undefined reference to {*}; unresolved extern function {*}"},
    {.kind = Undefined,
     .patterns = "undefined reference to symbol {*}; undefined reference to {*}; error undefined symbol {*};"
                 "error undefined hidden symbol {*}; error undefined reference {*} >>>"},
    {.kind = DefinedIndirectly, .patterns = "{*} error adding symbols dso missing"},
    {.kind = DependencyNotFound, .patterns = "{*.so*} needed by {*} not found"},
    {.kind = SkippedIncompatible, .patterns = "skipping incompatible {*} when|while searching for {*}"},
    {.kind = LibraryNotFound, .patterns = "cannot find {-l?*}; unable to find library {-l?*}"},
    {.rule = &kSysrootEscape,
     .message = "{0} is not in the sysroot {1}; most often an absolute symbolic link leads out of it",
     .advice = "make the sysroot's links relative",
     .subject = Subject::File,
     .patterns = "cannot find {/*} inside {*}"},
    {.rule = &kPathMissing,
     .message = "the link names {0}, which is not there",
     .advice = "correct the variable that this path comes from; a path that starts at /lib often means an "
               "unset one",
     .subject = Subject::File,
     .patterns = "{*.[ao]|*.so} no such file; no such file or directory {*.[ao]|*.so};"
                 "error*|#10236 file not found {*.[ao]|*.so}"},
    {.rule = &kDuplicateSymbol,
     .message = "several inputs define the same symbols",
     .advice = "link only one definition; a variable defined in a header needs `extern`, or -fcommon",
     .subject = Subject::Symbols,
     .patterns = "multiple definition of {*}; duplicate symbol {*}"},
    {.rule = &kNotPic,
     .message = "an object compiled without -fPIC is going into position-independent output",
     .advice = "link a program with -no-pie; for a shared library, compile the object with -fPIC",
     .patterns = "recompile with -fpic*|-fpie*"},
    {.rule = &kWrongElfClass,
     .message = "{0} is built for the other word size",
     .advice = "use the 64-bit folder (lib64, intel64) for a 64-bit program",
     .subject = Subject::File,
     .patterns = "i386* architecture of input file {*} is incompatible; {*} wrong elf class"},
    {.rule = &kWrongMachine,
     .message = "{0} is built for another processor or word size",
     .advice = "use the folder for this processor, or rebuild the file",
     .subject = Subject::File,
     .patterns =
         "{*} error adding symbols file in wrong format; architecture of input file {*} is incompatible;"
         "{*[.]*} is incompatible with elf*|aarch64*|*.o; {*} incompatible target;"
         "{*} unsupported elf machine number"},
    {.rule = &kWrongMachine,
     .stage = Stage::Load,
     .message = "{0} is not a program for this processor",
     .advice = "build it for the node that runs it",
     .subject = Subject::File,
     .patterns = "{*} cannot execute binary file; {*xhpl*} exec format error"},
    {.rule = &kDamagedFile,
     .message = "the archive {0} has no index",
     .advice = "run ranlib on it, and set RANLIB so that the build does",
     .subject = Subject::File,
     .patterns = "{*} error adding symbols archive has no index; {*} no archive symbol table"},
    {.rule = &kDamagedFile,
     .message = "{0} is truncated, or is not the kind of file that its name says",
     .advice = "copy, install or build it again",
     .subject = Subject::File,
     .patterns = "{*} file not recognized; {*.[ao]|*.so*} file format not recognized; {*} malformed archive;"
                 "{*} unknown file type; {*} not an object or archive"},

    // The loader.
    {.rule = &kDamagedFile,
     .stage = Stage::Load,
     .message = "the loader found {0}, which is not a whole ELF library",
     .advice = "install it again, or take its folder off the run path and LD_LIBRARY_PATH",
     .subject = Subject::File,
     .patterns = "{*} invalid elf header; {*} file too short"},
    {.kind = NotFoundAtLoad,
     .patterns = "loading shared libraries {*} cannot open shared object; {lib*} => not found"},
    {.rule = &kDlopenMissing,
     .stage = Stage::Run,
     .message = "the program opens {0} while it runs, and it is not found",
     .advice = "put its folder on the run path, or change the name in the source that opens it",
     .subject = Subject::File,
     .patterns = "{*} cannot open shared object; fatal error cannot load {lib*}"},
    {.rule = &kSymbolVersion,
     .stage = Stage::Load,
     .message = "{0} is older than the one that the program was built with: it lacks {1}",
     .advice = "add a run path to the compiler's own library, or build on the oldest system that must run it",
     .subject = Subject::File,
     .patterns = "{*} version {*} not found (required"},
    {.rule = &kMissingAtLoad,
     .stage = Stage::Load,
     .message = "no loaded library defines `{1}`, which {0} needs",
     .advice = "a library other than the one linked is being loaded; `hpl-doctor check PROGRAM --tree` on "
               "that machine shows which",
     .subject = Subject::FileAndSymbol,
     .patterns = "lookup error {*} undefined symbol {*}"},
    {.rule = &kMissingAtLoad,
     .stage = Stage::Load,
     .message = "the interpreter that {0} names is not there",
     .advice = "build it for this system's C library and word size",
     .subject = Subject::File,
     .patterns = "{*} cannot execute required file not found; {*} * bad elf interpreter"},

    // Run-time libraries.
    {.rule = &kMixedOpenmp,
     .stage = Stage::Run,
     .message = "two OpenMP runtimes are in one process",
     .advice = "link only one; KMP_DUPLICATE_LIB_OK hides the message and can give wrong results",
     .patterns = "omp error #15"},
    {.rule = &kBlasIntegerWidth,
     .stage = Stage::Run,
     .message = "the BLAS rejects HPL's arguments, as it does when its integers are 64-bit and HPL's are not",
     .advice = "link the LP64 library (mkl_intel_lp64, openblas) in place of the ILP64 one",
     .patterns = "was incorrect on entry to; parameter number [0-9]* had an illegal value"},
    {.rule = &kMixedMpi,
     .stage = Stage::Run,
     .message = "MPI rejects its own communicator, as it does when the objects were compiled for another MPI",
     .advice = "rebuild every object with one MPI; linking again is not enough",
     .patterns = "*mpi_comm_*|internal_comm_* invalid communicator; mpi_err_comm invalid communicator"},
    {.rule = &kMpiLauncherMismatch,
     .stage = Stage::Run,
     .message = "MPI cannot talk to the launcher that started it",
     .advice = "start xhpl with the mpirun of the MPI that it was linked with; under srun, choose --mpi",
     .patterns = "appears to have been direct launched; pmi_init|pmi2_init|pmix_init failed;"
                 "runtime environment uses unsupported pmi"},
    {.rule = &kCudaDriverTooOld,
     .stage = Stage::Run,
     .message = "the GPU driver is older than the CUDA runtime needs, or is absent",
     .advice =
         "compare `nvidia-smi` with `nvcc --version`; in a container, pass the driver in (--gpus, --nv)",
     .patterns = "driver version is insufficient; cudaerrorinsufficientdriver"},
    {.rule = &kCudaDriverTooOld,
     .stage = Stage::Run,
     .message = "the GPU driver is too old to compile the program's PTX",
     .advice = "add a -gencode for this GPU, so that nothing has to be compiled when it runs",
     .patterns = "ptx was compiled with an unsupported toolchain; cudaerrorunsupportedptxversion"},
    {.rule = &kGpuArchMismatch,
     .stage = Stage::Run,
     .message = "the program holds no code for this GPU",
     .advice = "`hpl-doctor check PROGRAM --gpu sm_NN` lists what it holds and gives the -gencode",
     .patterns = "kernel image is available; cudaerrornokernelimagefordevice; invalid device function;"
                 "cublas_status_arch_mismatch"},
    {.rule = &kCudaStubAtRuntime,
     .stage = Stage::Run,
     .message = "the stub libcuda was loaded in place of the driver's",
     .advice = "take the toolkit's stubs folder off LD_LIBRARY_PATH, run paths and ld.so.conf",
     .patterns = "driver is a stub library; cuda_error_stub_library; cudaerrorstublibrary"},
    {.rule = &kCudaCompatForced,
     .stage = Stage::Run,
     .message = "the libcuda that was loaded does not fit the kernel's driver; most often it is a compat one",
     .advice = "take the compat folder off the loader's path unless the driver is older than the toolkit",
     .patterns = "compatibility was attempted on non supported; unsupported display driver;"
                 "cudaerrorsystemdrivermismatch"},
    {.rule = &kMissingAtLoad,
     .stage = Stage::Run,
     .message = "CUDA sees no GPU",
     .advice = "run on a GPU node, ask the scheduler for a GPU, and look at CUDA_VISIBLE_DEVICES",
     .patterns = "cuda-capable device is detected; cudaerrornodevice"},

    // xhpl.
    {.kind = TooFewRanks, .patterns = "need at least {[0-9]*} processes"},
    {.rule = &kHplDat,
     .stage = Stage::Run,
     .message = "more ranks were asked for than there are slots",
     .advice = "make P x Q and -np fit the cores, or pass --oversubscribe",
     .patterns = "not enough slots available"},
    {.rule = &kHplDat,
     .stage = Stage::Run,
     .message = "there is no HPL.dat in the folder where xhpl starts",
     .advice = "start it in bin/<arch>, or let `hpl-doctor run` write one",
     .patterns = "open|read file hpl.dat; open|read hpl.dat"},
    {.rule = &kHplDat,
     .stage = Stage::Run,
     .message = "the matrix does not fit in memory",
     .advice = "lower N: the matrix takes 8 * N * N bytes over all ranks",
     .patterns =
         "memory allocation failed for; cudaerrormemoryallocation; cuda*|cublas* error out of memory"},
    {.rule = &kHplDat,
     .stage = Stage::Run,
     .message = "xhpl refuses HPL.dat: {0}",
     .advice = "`hpl-doctor check HPL.dat` names the line",
     .patterns = "hpl_pdinfo >>> value|values|number ... <<<"},
    {.rule = &kUnsafeFpFlags,
     .stage = Stage::Run,
     .message = "the machine precision came out as 0, so no residual can pass",
     .advice = "keep fast-math out of CCNOOPT; Intel's compilers need -fp-model=strict there",
     .patterns = "(eps) is taken to be 0.000000e+00"},

    {.kind = Failure,
     .patterns = "*] error [0-9]*; returned 1 exit status; segmentation fault; hpl error;"
                 "*e[+-][0-9][0-9]|*nan|inf failed"},
});

struct Candidate {
  LogPattern pattern;
  const Meaning* meaning;
};

std::unordered_map<std::string_view, std::vector<const Candidate*>> by_anchor(
    const std::vector<Candidate>& candidates) {
  std::unordered_map<std::string_view, std::vector<const Candidate*>> index;
  for (const Candidate& candidate : candidates) index[candidate.pattern.anchor()].push_back(&candidate);
  return index;
}

}  // namespace

std::vector<Sighting> find_messages(const LogText& log) {
  std::vector<Candidate> candidates;
  for (const Meaning& meaning : kMeanings) {
    for (const std::string& pattern : split(meaning.patterns, ';')) {
      candidates.push_back({LogPattern(pattern), &meaning});
    }
  }
  const auto index = by_anchor(candidates);

  std::vector<Sighting> sightings;
  for (LogWord word = log.after({}); word; word = log.after(word)) {
    const auto listed = index.find(log.lower_of(word));
    if (listed == index.end()) continue;
    for (const Candidate* candidate : listed->second) {
      std::optional<LogPattern::Match> match = candidate->pattern.match(log, word);
      if (!match) continue;
      word = match->range;  // No word is part of two messages.
      sightings.push_back({std::move(*match), candidate->meaning});
      break;
    }
  }
  return sightings;
}

}  // namespace rules
