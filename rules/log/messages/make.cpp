// What make, ar and the shell print.
#include "rules/log/messages.h"

namespace rules {

Messages make_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kMakeUsage,
       .meaning = "make was run without `arch=`, so it looks for Make.UNKNOWN",
       .advice = "add `arch=NAME` to the command, where Make.NAME is your file; `make clean` needs it too",
       .forms = {{"make.unknown no such file", "Make.top:49: Make.UNKNOWN: No such file or directory"},
                 {"rule to make target make.unknown",
                  "make[1]: *** No rule to make target 'Make.UNKNOWN'.  Stop."}}},
      {.rule = &kMakeUsage,
       .meaning = "`make -j` ran HPL's startup, refresh and build phases at the same time",
       .advice = "run `make clean_arch_all arch=NAME`, then make without -j; `hpl-doctor build` is safe in "
                 "parallel",
       .only_with = "Waiting for unfinished jobs|jobserver|make -j",
       .forms = {{"cannot create regular file src/*/makefile|testing/*/makefile",
                  "cp: cannot create regular file 'src/blas/demo/Makefile': No such file or directory"},
                 {"t cd to src/*/*|testing/*/*", "/bin/sh: 1: cd: can't cd to src/blas/demo"},
                 {"cd src/*/*|testing/*/* no such file",
                  "/bin/sh: line 0: cd: src/blas/demo: No such file or directory"}}},
      {.rule = &kMakeUsage,
       .meaning =
           "the folders of this architecture have not been made; `make build` and `make clean` need them",
       .advice = "run plain `make arch=NAME` in the top folder, without -j",
       .forms = {{"t cd to src/auxil/*", "/bin/sh: 1: cd: can't cd to src/auxil/demo"},
                 {"cd src/auxil/* no such file",
                  "/bin/sh: line 0: cd: src/auxil/demo: No such file or directory"}}},
      {.rule = &kTopdirWrong,
       .meaning = "Make.inc leads nowhere, so TOPdir is not this tree",
       .advice = "set TOPdir to the folder that holds Make.top, and remove the old Make.inc links too; "
                 "`hpl-doctor fix Make.<arch>` does both",
       .never_with = "cannot create regular file|t cd to",
       .forms = {{"make.inc no such file", "Makefile:47: Make.inc: No such file or directory"},
                 {"rule to make target make.inc", "make[2]: *** No rule to make target 'Make.inc'.  Stop."}}},
      {.kind = Failure,
       .forms = {{"make.inc no such file",
                  "can't cd to x\nMakefile:47: Make.inc: No such file or directory"}}},
      {.rule = &kArchMismatch,
       .subject = File,
       .meaning = "make looks for {0}, which is not there",
       .advice =
           "make `arch=NAME`, the ARCH line and the suffix of Make.NAME agree; the file belongs in the top "
           "folder, not in setup/",
       .forms = {{"{make.*} no such file", "Make.top:49: Make.demo: No such file or directory"},
                 {"rule to make target {make.*} stop",
                  "make: *** No rule to make target 'Make.demo'.  Stop."}}},
      {.rule = &kStrayCharacter,
       .subject = File,
       .meaning = "ar was given the folder {0} as its archive, so a blank has split a path",
       .advice = "remove the blank or carriage return at the end of the ARCH line",
       .forms = {{"ar|*/ar {*/lib/*[!a]|*/lib/*[!.]a} file format not recognized",
                  "ar: /hpl/lib/demo: file format not recognized"},
                 {"ar|*/ar {*/lib/*} is a directory", "ar: /hpl/lib/demo: Is a directory"}}},
      {.rule = &kStrayCharacter,
       .meaning = "make cannot read line {1} of {0}",
       .advice = "look for a blank after a backslash on the line before, or a recipe indented without a tab",
       .forms = {{"{*} {[0-9]*} missing separator", "Make.demo:97: *** missing separator.  Stop."},
                 {"{*} {[0-9]*} recipe|commands commence* before first target",
                  "Make.demo:97: *** recipe commences before first target.  Stop."}}},
      {.rule = &kToolMissing,
       .subject = File,
       .meaning = "the command `{0}` does not exist, or is not on PATH",
       .advice = "load its module, put its folder on PATH, or name one that is installed; sudo and ssh start "
                 "with a "
                 "shorter PATH than yours",
       .forms = {{"zsh command not found {*}", "zsh: command not found: mpicc"},
                 {"{*} command not found", "make[2]: mpif77: Command not found"},
                 {"command {*} not found but|did", "Command 'mpicc' not found, but can be installed with:"},
                 {"sh|*/sh [0-9]* {*} not found", "/bin/sh: 1: g77: not found"},
                 {"make {*} no such file", "make: mpicc: No such file or directory"},
                 {"make [0-9]* {*} no such file", "make[2]: /opt/mpi/bin/mpicc: No such file or directory"},
                 {"bash|-bash {*} no such file", "bash: ./xhpl: No such file or directory"},
                 {"line [0-9]* {*xhpl|*xhpcg|*hpl.sh|*/mpirun|*/mpiexec} no such file",
                  "job.sh: line 9: ./xhpl: No such file or directory"}}},
      {.kind = Symptom,
       .rule = &kMakeUsage,
       .subject = File,
       .meaning = "{0} has not been built yet",
       .advice = "run `make arch=NAME` in the top folder of the tree; if that fails, explain its first error",
       .forms =
           {{"rule to make target {*libhpl.a}",
             "make[1]: *** No rule to make target '/hpl/lib/demo/libhpl.a', needed by 'dexe.grd'.  Stop."},
            {"{*/libhpl.a} no such file",
             "ld: cannot find /hpl/lib/demo/libhpl.a: No such file or directory"}}},
      {.rule = &kPathMissing,
       .subject = File,
       .meaning = "make needs {0}, which is not there",
       .advice =
           "correct the variable that this path comes from; if the build should have made the file, look at "
           "the step that makes it",
       .forms = {{"rule to make target {*} needed by",
                  "make: *** No rule to make target '/opt/lib/libblas.a', needed by 'xhpl'.  Stop."}}},
      {.kind = Symptom,
       .rule = &kMakeUsage,
       .meaning = "the makefile in this folder has no target `{0}`",
       .advice = "run make in the top folder with no target; HPL and HPCC take `arch=NAME`, without blanks",
       .forms = {{"rule to make target {*} stop", "make: *** No rule to make target 'xhpl'.  Stop."}}},
      {.kind = Symptom,
       .rule = &kMakeUsage,
       .meaning = "there is no makefile in the folder where make was run",
       .advice =
           "change to the top folder of the tree; if it has a configure script or CMakeLists.txt, that must "
           "succeed first",
       .forms = {{"targets specified and no makefile found",
                  "make: *** No targets specified and no makefile found.  Stop."}}},
      {.kind = Harmless,
       .forms = {{"error [0-9]* ignored", "make[1]: [Make.top:70: startup_dir] Error 1 (ignored)"}}},
      {.kind = Success,
       .forms = {{"make [0-9]* leaving directory *", "make[1]: Leaving directory '/hpl'"},
                 {"touch dexe.grd", "touch dexe.grd"}}},
  };
  return at_stage(Stage::Make, std::move(rows));
}

}  // namespace rules
