// What the dynamic loader and the kernel print when a program cannot start.
#include "rules/log/messages.h"

namespace rules {

Messages loader_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      // These libraries look for optional plug-ins, and say so.
      {.kind = Harmless,
       .forms = {{"libnccl-net*|libnccl-tuner*|libnccl-profiler*|libnccl-env*|librccl-net* cannot open "
                  "shared object",
                  "NCCL INFO NET/Plugin : dlerror=x libnccl-net.so: cannot open shared object file"},
                 {"dlerror=* cannot open shared object",
                  "NCCL INFO dlerror=libnccl-net.so: cannot open shared object file"},
                 {"cannot open shared object file no such file or directory ignored",
                  "unable to open mca_mtl_psm: libpsm.so.1: cannot open shared object file: No such file or "
                  "directory (ignored)"}}},
      {.rule = &kWrongProcessor,
       .subject = File,
       .meaning = "{0} is marked as needing a newer processor than this node's",
       .advice = "rebuild it with a lower -march, or run it on a newer node; `ld.so --help` shows this "
                 "node's levels",
       .forms = {{"{*} cpu isa level is lower than required",
                  "./xhpl: CPU ISA level is lower than required"}}},
      {.rule = &kWrongProcessor,
       .meaning = "the C library of this system or container needs {0}, which this processor does not reach",
       .advice = "use an older base image, or a newer node; in a virtual machine, pass the host's processor "
                 "through",
       .forms = {{"glibc error cpu does not support {*}",
                  "Fatal glibc error: CPU does not support x86-64-v2"}}},
      {.rule = &kWrongProcessor,
       .meaning = "Intel's compiler built the program for a processor that this one is not",
       .advice =
           "rebuild without -xHost or -xCORE-*; on AMD's processors use -march=core-avx2 in their place",
       .forms = {{"verify that both the operating system and the processor support",
                  "Please verify that both the operating system and the processor support Intel(R) AVX512F"},
                 {"program was not built to run on the processor",
                  "Fatal Error: This program was not built to run on the processor in your system."}}},
      {.rule = &kWrongMachine,
       .subject = File,
       .meaning = "{0} is not a program for this processor",
       .advice = "build it for the node that runs it; `file` shows what it is",
       .forms = {{"{*} cannot execute binary file",
                  "bash: ./xhpl: cannot execute binary file: Exec format error"},
                 {"{*/*|*xhpl*} exec format error",
                  "slurmstepd: error: execve(): ./xhpl: Exec format error"}}},
      {.rule = &kWrongElfClass,
       .subject = File,
       .meaning = "{0} is built for the other word size",
       .advice = "use the 64-bit folder (lib64, intel64) for a 64-bit program",
       .forms = {{"{*} wrong elf class",
                  "error while loading shared libraries: libblas.so.3: wrong ELF class: ELFCLASS32"}}},
      {.rule = &kDamagedFile,
       .subject = File,
       .meaning = "the loader found {0}, which is not a whole ELF library",
       .advice = "install it again, or take its folder off the run path and LD_LIBRARY_PATH",
       .forms = {{"{*} invalid elf header",
                  "error while loading shared libraries: /opt/libblas.so.3: invalid ELF header"},
                 {"{*} file too short",
                  "error while loading shared libraries: /opt/libblas.so.3: file too short"}}},
      {.kind = NotFoundAtLoad,
       .forms =
           {{"loading shared libraries {*} cannot open",
             "./xhpl: error while loading shared libraries: libmpi.so.40: cannot open shared object file"},
            {"{lib*.so*} not found", "\tlibmpi.so.40 => not found"}}},
      {.rule = &kDlopenMissing,
       .subject = File,
       .meaning = "MKL cannot load {0}, which it opens while the program runs",
       .causes =
           {"MKL's folder is not on the loader's path: `LD_DEBUG=libs PROGRAM` shows where it is sought",
            "libmkl_core is not linked, or is from another MKL: `ldd PROGRAM | grep mkl` shows that"},
       .advice = "link the interface, threading and core libraries of one MKL with -Wl,--no-as-needed and a "
                 "run path "
                 "to its folder, or link -lmkl_rt alone",
       .forms = {{"mkl|onemkl fatal error cannot load {*mkl*}",
                  "Intel MKL FATAL ERROR: Cannot load libmkl_avx2.so or libmkl_def.so."}}},
      {.rule = &kMissingAtLoad,
       .meaning = "MKL's cluster routines are used without its BLACS library, which holds their MPI calls",
       .advice = "link the mkl_blacs library for your MPI, with -Wl,--no-as-needed before it",
       .forms = {{"cannot load symbol mklmpi_*",
                  "MKL FATAL ERROR: Cannot load symbol MKLMPI_Get_wrappers."}}},
      {.kind = Symptom,
       .rule = &kDlopenMissing,
       .subject = File,
       .meaning = "the program opens {0} while it runs, and it is not found",
       .advice = "put its folder on the run path or LD_LIBRARY_PATH, or change the name in the source that "
                 "opens it",
       .forms = {{"{*.so*} cannot open",
                  "libmkl_intel_lp64.so: cannot open shared object file: No such file"}}},
      {.rule = &kSymbolVersion,
       .subject = File,
       .meaning = "{0} is older than the one that the program was built with: it lacks {1}",
       .advice =
           "add a run path to the compiler's own library, or build on the oldest system that must run it",
       .forms = {{"{*} version {*} not found required",
                  "./xhpl: /lib64/libc.so.6: version `GLIBC_2.34' not found (required by ./xhpl)"}}},
      {.rule = &kMissingAtLoad,
       .subject = FileAndSymbol,
       .meaning = "no loaded library defines `{1}`, which {0} needs",
       .causes = {"another copy of a library is loaded than the one that was linked: `hpl-doctor check "
                  "PROGRAM --tree` "
                  "shows which file wins",
                  "the file was linked without the library that defines the symbol: `readelf -d` on it lists "
                  "no such "
                  "library"},
       .advice = "run with the modules that were loaded for the build, or link again with the libraries of "
                 "this system",
       .forms =
           {{"lookup error {*} undefined symbol {*}",
             "./xhpl: symbol lookup error: ./xhpl: undefined symbol: dgemm_"},
            {"relocation error {*} symbol {*} version * not defined",
             "./xhpl: relocation error: ./xhpl: symbol dgemm_ version V_2 not defined in file libblas.so.3"},
            {"importerror|oserror {*} undefined symbol {*}",
             "ImportError: /opt/libx.so: undefined symbol: dgemm_"}}},
      {.kind = Symptom,
       .rule = &kMissingAtLoad,
       .subject = Symbols,
       .meaning = "a library needs symbols that no loaded library defines",
       .causes =
           {"another copy of a library is loaded than the one that was linked: `ldd` shows which",
            "it was linked without the library that defines them: `readelf -d` on it lists no such library"},
       .advice = "keep one release of each library on LD_LIBRARY_PATH, or link the library again with all "
                 "that it needs",
       .forms = {{"*.so|*.so.[0-9]* undefined symbol {*}", "/opt/lib/plugin.so: undefined symbol: dgemm_"}}},
      {.rule = &kMissingAtLoad,
       .subject = File,
       .meaning = "the interpreter that {0} names is not there",
       .advice = "build it for this system's C library and word size",
       .forms = {{"{*} cannot execute required file not found",
                  "bash: ./xhpl: cannot execute: required file not found"},
                 {"{*} * bad elf interpreter",
                  "bash: ./xhpl: /lib/ld-linux.so.2: bad ELF interpreter: No such file"}}},
  };
  return at_stage(Stage::Load, std::move(rows));
}

}  // namespace rules
