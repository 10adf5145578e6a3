// `explain LOG`, on what the real tools print, as printed and as a web page would leave it.
#include <gmock/gmock.h>
#include <unistd.h>

#include <set>

#include "rules/log/explain_log.h"
#include "tests/oracle/pasted_forms.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

using rules::Finding;
using rules::Report;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Strings rules_of(const Report& report) {
  Strings names;
  for (const Finding& finding : report.findings) names.emplace_back(finding.rule->name);
  std::sort(names.begin(), names.end());
  return names;
}

void expect_rules(const std::string& log, const std::string& expected) {
  for (const std::string& pasted : pasted_forms(log))
    ASSERT_EQ(join(rules_of(rules::explain_log("log", pasted))), expected) << pasted;
}

bool is_clean(const std::string& log) {
  const Report report = rules::explain_log("log", log);
  return report.findings.empty() && report.unknown.empty();
}

Finding only_finding(const std::string& log) {
  const rules::Findings findings = rules::explain_log("log", log).findings;
  EXPECT_EQ(findings.size(), 1) << log;
  return findings.empty() ? Finding{} : findings[0];
}

class RealLog : public testing::Test {
 protected:
  void SetUp() override {
    workspace_.write("blas.c", "void dgemv_(void) {} void dger_(void) {}\n");
    workspace_.write("main.c", "void dgemv_(void), dger_(void); int main(void) { dgemv_(); dger_(); }\n");
    workspace_.must("mkdir openblas; gcc -fPIC -c blas.c main.c; ar rc openblas/libopenblas.a blas.o");
  }

  /// As make would show it: the command, then its messages.
  std::string log_of(const std::string& command) const {
    return command + "\n" + workspace_.shell("exec 2>&1; " + command).output;
  }
  void expect(const std::string& command, const std::string& rules) const {
    expect_rules(log_of(command), rules);
  }
  void expect_of_each_linker(const std::string& command, const std::string& rules) const {
    for (const std::string linker : {"bfd", "gold", "lld"}) expect(command + " -fuse-ld=" + linker, rules);
  }

  Workspace workspace_;
};

TEST_F(RealLog, GroupsUndefinedSymbolsAndUsesTheCommand) {
  for (const std::string linker : {"bfd", "gold", "lld"}) {
    for (const std::string& log :
         pasted_forms(log_of("gcc -o x main.o -L openblas -lm -fuse-ld=" + linker))) {
      const Report report = rules::explain_log("build.log", log);
      ASSERT_THAT(rules_of(report), ElementsAre("missing-library")) << log;
      const Finding& finding = report.findings[0];
      EXPECT_THAT(finding.symbols, ElementsAre("dgemv_", "dger_")) << log;
      EXPECT_THAT(finding.all_files(), ElementsAre("main.o")) << log;
      EXPECT_THAT(finding.notes, Contains("-Lopenblas is searched, but no -l names OpenBLAS")) << log;
      EXPECT_THAT(finding.notes.back(), HasSubstr("log alone"));
      EXPECT_THAT(finding.advice, HasSubstr("-lopenblas"));
      const Location& at = finding.location;
      EXPECT_EQ(at.file, "build.log");
      EXPECT_THAT(at.line_text.substr(at.column - 1, at.width), testing::ContainsRegex("undefined.*dgemv_$"));
    }
    const std::string log = log_of("gcc -o x main.o -fuse-ld=" + linker);
    EXPECT_THAT(split(log, '\n').at(rules::explain_log("log", log).findings.at(0).location.line - 1),
                HasSubstr("dgemv_"));
  }
}

TEST_F(RealLog, TellsOrderAndSpellingFromAbsence) {
  expect("gcc -o x -Lopenblas -lopenblas main.o", "link-order");
  expect("gcc -o x -Lopenblas -lopenblas main.c -fuse-ld=gold", "link-order");
  expect_of_each_linker("gcc -o x -Ddgemv_=dgemv main.c -Lopenblas -lopenblas", "symbol-mangling");
  expect_of_each_linker("g++ -o x -x c++ main.c -Lopenblas -lopenblas", "symbol-mangling");
  expect_of_each_linker("gcc -o x blas.o", "missing-object");
}

TEST_F(RealLog, NamesRuntimesAndModules) {
  workspace_.write("p.cpp", "#include <iostream>\nint main() { std::cout << *new int; }\n");
  workspace_.write("m.f90", "module grid\ncontains\nsubroutine s\nend subroutine\nend module\n");
  workspace_.write("p.f90", "use grid\ncall s\nprint *, 1\nend\n");
  expect("gfortran -c p.f90", "path-missing");
  workspace_.must("g++ -c p.cpp -o cpp.o; gfortran -c m.f90 p.f90");
  expect_of_each_linker("gcc -o x cpp.o", "missing-library");
  EXPECT_THAT(rules::explain_log("log", log_of("gcc -o x cpp.o")).findings.at(0).advice,
              HasSubstr("-lstdc++"));
  expect_of_each_linker("gcc -o x p.o", "missing-library missing-object");
}

TEST_F(RealLog, NamesFaultsOfLinkInputs) {
  workspace_.must(
      "mkdir 32; gcc -m32 -shared -nostdlib blas.c -o 32/libx.so; gcc -m32 -c blas.c -o 32/blas.o;"
      "ar rcS noindex.a blas.o; head -c 100 blas.o > short.o;"
      "echo 'int v; int* f(void) { return &v; }' | gcc -fno-pic -c -xc - -o fixed.o;"
      "gcc -shared blas.o -o openblas/libinner.so; gcc -shared main.o -Lopenblas -linner -o libouter.so");
  expect_of_each_linker("gcc -o x main.o -lcuda -labsent", "library-not-found library-not-found");
  expect_of_each_linker("gcc -o x main.o -L openblas/libopenblas.a", "malformed-argument");
  expect_of_each_linker("gcc -o x main.o blas.o $PWD/openblas", "malformed-argument");
  expect_of_each_linker("gcc -o x main.o blas.o lapack", "malformed-argument");
  expect_of_each_linker("gcc -o x main.o blas.o -llibblas.a", "malformed-argument");
  expect_of_each_linker("gcc -o x main.o blas.o /absent/libblas.a", "path-missing");
  expect_of_each_linker("gcc -o x main.o blas.o blas.o", "duplicate-symbol");
  expect_of_each_linker("gcc -shared -o x fixed.o", "not-pic");
  expect("gcc -o x main.o -L32 -lx", "wrong-elf-class");
  expect("gcc -o x main.o blas.o -L32 -lx -fuse-ld=gold", "wrong-elf-class");
  expect("gcc -o x main.o 32/blas.o", "wrong-elf-class");
  expect("gcc -o x main.o noindex.a", "damaged-file");
  expect("gcc -o x main.o short.o", "damaged-file");
  expect("gcc -o x -L. -louter", "not-on-loader-path");
  expect("gcc -o x main.o -Wl,--no-as-needed -L. -louter -Wl,-rpath-link,openblas", "missing-library");
}

TEST_F(RealLog, NamesFaultsOfMakeAndTheCompiler) {
  workspace_.write("leaf.mk", "include Make.inc\n");
  workspace_.write("top.mk", "include Make.Linux\n");
  workspace_.write("g77.mk", "all:\n\tabsent-g77 -o x\n");
  workspace_.write("shell.mk", "all:\n\tabsent-g77 -o x; false\n");
  workspace_.write("spaces.mk", "all:\n  echo\n");
  workspace_.write("header.c", "#include <absent.h>\n");
  expect("make -f leaf.mk", "topdir-wrong");
  expect("make -f top.mk", "arch-mismatch");
  expect("make -f g77.mk", "tool-missing");
  expect("make -f shell.mk", "tool-missing");
  expect("make -f spaces.mk", "stray-character");
  expect("mkdir -p top/lib/Linux; ar r top/lib/Linux main.o", "stray-character");
  workspace_.write("omp.c", "void f(int n) {\n#pragma omp parallel default(none)\n  n++;\n}\n");
  expect("gcc -c main.c -ansi-alias -i-static -nocompchk", "flag-unsupported");
  for (const std::string compiler : {"gcc", "clang"}) {
    expect(compiler + " -fopenmp -c omp.c", "source-fault");
    expect(compiler + " -c main.c -march=absent", "flag-unsupported");
    expect(compiler + " -c header.c", "path-missing");
    expect(compiler + " -c main.c -qopenmp-simd", "flag-unsupported");
  }
}

TEST_F(RealLog, NamesFaultsOfTheLoader) {
  workspace_.write("new.map", "NEW { global: *; };");
  workspace_.write("old.map", "OLD { global: *; };");
  workspace_.must(
      "mkdir old text 32 lacking; gcc -shared blas.o -Wl,--version-script=new.map -o libb.so;"
      "gcc -shared blas.o -Wl,--version-script=old.map -o old/libb.so; seq 99 > text/libb.so;"
      "gcc -shared blas.c -Ddger_=other -Wl,--version-script=new.map -o lacking/libb.so;"
      "gcc -m32 -shared -nostdlib blas.c -o 32/libb.so; gcc main.o -L. -lb -o x");
  expect("./x", "not-on-loader-path");
  expect("ldd ./x", "not-on-loader-path");
  expect("LD_LIBRARY_PATH=old ./x", "symbol-version");
  expect("LD_LIBRARY_PATH=text ./x", "damaged-file");
  expect("LD_LIBRARY_PATH=32 ./x", "wrong-elf-class");
  expect("LD_LIBRARY_PATH=lacking ./x", "missing-at-load");
}

TEST_F(RealLog, NamesFaultsOfLaunchers) {
  for (const char* launcher : {"mpirun.mpich", "mpirun.openmpi"}) {
    if (!find_program(launcher, workspace_.environment)) GTEST_SKIP() << launcher << " is not installed";
  }
  expect("mpirun.mpich --oversubscribe -np 1 true", "mpi-launcher-mismatch");
  expect("mpirun.openmpi -ppn 1 true", "mpi-launcher-mismatch");
  // Open MPI sometimes omits its report of the signal if the process dies at once.
  workspace_.write("die.c",
                   "#include <signal.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                   "int main(int, char** v) { usleep(100000); raise(atoi(v[1])); }");
  workspace_.must("gcc die.c -o die");
  const std::string open_mpi = "mpirun.openmpi --allow-run-as-root --mca btl self,vader";
  expect("unset OMPI_MCA_rmaps_base_oversubscribe; " + open_mpi + " --host localhost:1 -np 2 true",
         "launch-refused");
  expect("unset OMPI_ALLOW_RUN_AS_ROOT; mpirun.openmpi -np 1 true", getuid() == 0 ? "launch-refused" : "");
  expect("OMPI_CC=absent-cc mpicc.openmpi -c main.c", "tool-missing");
  expect("ulimit -n 24; mpirun.mpich -np 16 true", "resource-limit");
  for (const std::string& launcher : {open_mpi, std::string("mpirun.mpich")}) {
    expect(launcher + " -np 1 ./absent", "tool-missing");
    expect(launcher + " -np 1 absent", "tool-missing");
    expect(launcher + " -np 1 ./die 9", "out-of-memory");
    expect("ulimit -c 0; " + launcher + " -np 1 ./die 4", "wrong-processor");
    expect("ulimit -c 0; " + launcher + " -np 1 ./die 11", "");
  }
  workspace_.write("old.c", "#include <mpi.h>\nint f(MPI_Aint* a) { return MPI_Address(a, a); }\n");
  expect("mpicc.openmpi -c old.c", "removed-mpi-api");
}

TEST_F(RealLog, TellsWhatCMakeNeedsFromWhatItCanDoWithout) {
  const auto configure = [&](const std::string& lines) {
    workspace_.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(x C)\n" + lines);
    return log_of("cmake -B out -DBLA_VENDOR=SCSL");
  };
  expect_rules(configure("find_package(BLAS REQUIRED)\n"), "dependency-not-found");
  EXPECT_TRUE(is_clean(configure("find_package(BLAS)\nadd_executable(x main.c)\n")));
  const Report report = rules::explain_log("log", log_of("cmake --build out"));
  ASSERT_THAT(rules_of(report), ElementsAre("missing-library"));
  EXPECT_THAT(report.findings[0].advice, HasSubstr("target_link_libraries"));
}

TEST_F(RealLog, IgnoresTheProbesThatConfigureSurvives) {
  const auto configure = [&](const std::string& checks) {
    workspace_.write("configure.ac",
                     "AC_INIT([x], [1])\nAC_PROG_CC\nAC_CHECK_HEADERS([absent.h])\n"
                     "AC_CHECK_LIB([absent], [f])\n" +
                         checks + "\nAC_OUTPUT\n");
    workspace_.must("autoconf -f");
  };
  configure("AC_CHECK_FUNC([dgemm_])");
  workspace_.must("./configure");
  for (const std::string& log : pasted_forms(workspace_.read("config.log"))) EXPECT_TRUE(is_clean(log));
  workspace_.shell("./configure LIBS=-lmissing");
  expect_rules(workspace_.read("config.log"), "library-not-found");
  configure("AC_CHECK_LIB([other], [dgemm_], [], [AC_MSG_ERROR([BLAS not found])])");
  expect("./configure", "dependency-not-found");
  expect_rules(workspace_.read("config.log"), "dependency-not-found");
}

TEST_F(RealLog, NamesFaultsOfNvcc) {
  if (!find_program("nvcc", workspace_.environment)) GTEST_SKIP() << "nvcc is not installed";
  workspace_.write("k.cu", "__device__ void f(); __global__ void k() { f(); } int main() {}\n");
  expect("nvcc -c k.cu -arch=sm_12", "flag-unsupported");
  expect("nvcc -c k.cu -fopenmp", "flag-unsupported");
  expect("nvcc -cubin k.cu", "missing-device-link");
  workspace_.must("nvcc -dc k.cu");
  expect("nvcc -o x k.o", "missing-device-link");
  expect("g++ -o x k.o", "missing-device-link missing-library");
}

TEST(WrittenLog, NamesFaultsOfToolsThatAreNotInstalled) {
  const std::string too_few =
      "HPL ERROR from process # 0, on line 419 of function HPL_pdinfo:\n"
      ">>> Need at least 4 processes for these tests <<<\n\n"
      "HPL ERROR from process # 0, on line 621 of function HPL_pdinfo:\n"
      ">>> Illegal input in file HPL.dat. Exiting ... <<<\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"pgf90 -o t t.o -lcublas\nt.o:(.data+0x8): undefined reference to `cublas_'\n", "missing-object"},
      {"t.o: undefined reference to `cublas_dgemm_'\n", "missing-library"},
      {"icc -o x a.o libmkl_intel_lp64.a libmkl_sequential.a libmkl_core.a\n"
       "libmkl_core.a(b.o): In function `f':\nb.c:(.text+0x1): undefined reference to `mkl_blas_dgemm'\n",
       "link-order"},
      {"gcc -o x a.o -lmpich\na.o: undefined reference to `ompi_mpi_comm_world'\n", "mixed-mpi"},
      {"/opt/libx.so: undefined reference to `memcpy@GLIBC_2.14'\n", "symbol-version"},
      {"./xhpl: error while loading shared libraries: libcuda.so.1: cannot open shared object file\n",
       "missing-at-load"},
      {"ld: /a/libuct.so.0: undefined reference to `ucs_x'\nld: /b/libucp.so: undefined reference to "
       "`uct_y'\n",
       "version-skew"},
      {"a.c:(.text+0x4): undefined reference todgemm_' collect2: error: ld returned 1 exit status",
       "missing-library"},
      {"ld: /a/libcusolver.so: undefined reference to `cublasFoo@libcublas.so.12'\n", "version-skew"},
      {"ld: /a/libopenblas.so: undefined reference to `some_helper'\n", "version-skew"},
      {"a.o: undefined reference to `std::__throw_bad_array_new_length()'\n", "symbol-version"},
      {"ld: /a/libmpi_mpifh.so: undefined reference to `MPI_Send'\nld: undefined reference to `opal_f'\n",
       "version-skew"},
      {"ld: a.o: undefined reference to symbol 'sin@@GLIBC_2.2.5'\n", "missing-library"},
      {"a.o: undefined reference to `__fatbinwrap_1_k_cu'\n", "missing-device-link"},
      {"mpirun -np 2 ./xhpl\n" + too_few, "hpl-dat"},
      {"mpirun -np 4 ./xhpl\n" + too_few, "mpi-launcher-mismatch"},
      {too_few, "hpl-dat"},
      {too_few + too_few, "mpi-launcher-mismatch"},
  };
  for (const auto& [log, rules] : cases) expect_rules(log, rules);
}

TEST(WrittenLog, NamesTheFirstFailureAndNotItsEchoes) {
  const std::string killed = "mpirun noticed that process rank 1 exited on signal 9 (Killed).\n";
  const std::string no_library =
      "make: *** No rule to make target '/hpl/libhpl.a', needed by 'dexe.grd'.  Stop.\n";
  expect_rules(killed, "out-of-memory");
  expect_rules(killed + "cudaSetDevice: invalid device ordinal\n", "gpu-unavailable");
  expect_rules("pipe error (Too many open files)\nHost key verification failed.\n" + killed,
               "resource-limit");
  expect_rules("a.c:1:1: fatal error: mpi.h: No such file or directory\n" + no_library, "path-missing");
  expect_rules("a.c:1:1: error: expected ';'\n" + no_library, "");
  EXPECT_THAT(
      rules::explain_log("log", "a.c:9:3: warning: unused\n    9 |   puts(\"Illegal instruction\");\n")
          .findings,
      IsEmpty());
}

TEST(WrittenLog, AdvisesForTheBuildSystemAndNeverWhatWasDone) {
  const std::string undefined = "a.c:(.text+0x4): undefined reference to `dgemm_'\n";
  EXPECT_THAT(only_finding(undefined + "make[2]: *** [dexe.grd] Error 1\n").advice, HasSubstr("LAlib"));
  EXPECT_THAT(only_finding("  CCLD     xhpl\n" + undefined).advice, HasSubstr("LIBS"));
  EXPECT_THAT(only_finding("1 error found in build log:\n" + undefined).advice, HasSubstr("Spack"));
  EXPECT_THAT(only_finding(undefined).advice, HasSubstr("link command"));
  EXPECT_THAT(only_finding("libcublas_static.a(a.o): undefined reference to `inner'\n").advice,
              HasSubstr("-lcublasLt_static"));
  EXPECT_THAT(only_finding("a.o: undefined reference to `MPI::Comm::Comm()'\n").advice, HasSubstr("mpicxx"));
  EXPECT_EQ(only_finding("[100%] Linking C executable x\n" + undefined + "undefined reference to `sqrt'\n" +
                         "undefined reference to `cudaMalloc'\n")
                .rule,
            &rules::kLinkOrder);

  const std::string no_pmi = "The application appears to have been direct launched using \"srun\",\n";
  EXPECT_THAT(only_finding("srun -n 2 ./xhpl\n" + no_pmi).advice, HasSubstr("--mpi=pmix"));
  EXPECT_THAT(only_finding("srun --mpi=pmix -n 2 ./xhpl\n" + no_pmi).advice,
              testing::Not(HasSubstr("--mpi=pmix")));
  const std::string no_header = " -c a.c\na.c:1:1: fatal error: mpi.h: No such file or directory\n";
  EXPECT_THAT(only_finding("gcc" + no_header).advice, HasSubstr("mpicc"));
  EXPECT_THAT(only_finding("mpicc" + no_header).advice, testing::Not(HasSubstr("mpicc")));
}

TEST(WrittenLog, JudgesTheBenchmarksOwnOutput) {
  const auto output = [](std::string_view epsilon, std::string_view seconds, std::string_view residual) {
    return sformat(
        "- The relative machine precision (eps) is taken to be {}\nT/V N NB P Q Time Gflops\n---\n"
        "WR11C2R4 9000 192 2 2 {} 5.1e+01\n||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= {}\n",
        epsilon, seconds, residual);
  };
  const std::string passed = output("1.110223e-16", "9.50", "3.1e-03 ...... PASSED");
  const std::string failed = output("1.110223e-16", "9.50", "2.5e+09 ...... FAILED");
  for (const std::string& log : pasted_forms(passed)) EXPECT_TRUE(is_clean(log)) << log;
  EXPECT_FALSE(is_clean(passed + "job aborted\n"));
  expect_rules(failed + passed, "residual-failed");
  EXPECT_EQ(only_finding(failed + passed).severity, rules::Severity::Error);
  expect_rules(output("1.110223e-16", "9.50", "2.5e+02 ...... PASSED"), "residual-failed");
  expect_rules(output("0.000000e+00", "9.50", "inf ...... FAILED"), "unsafe-fp-flags");
  expect_rules(output("5.960464e-08", "9.50", "3.1e-11 ...... PASSED"), "unsafe-fp-flags");
  expect_rules(passed + "1 tests skipped because of illegal input values.\n", "invalid-result");
  EXPECT_EQ(only_finding(output("1.110223e-16", "0.00", "3.1e-03 ...... PASSED")).severity,
            rules::Severity::Warning);
  EXPECT_EQ(only_finding("job.sh: line 2: module: command not found\n" + passed).severity,
            rules::Severity::Warning);
}

TEST(WrittenLog, JoinsLinesThatATerminalCut) {
  const std::string line = std::string(53, 'x') + ": undefined reference to `dgemm_'";
  EXPECT_THAT(only_finding(line.substr(0, 80) + "\n" + line.substr(80)).symbols, ElementsAre("dgemm_"));
}

TEST(WrittenLog, NamesUtf16AsTheReasonThatNothingIsFound) {
  EXPECT_THAT(rules::explain_log("log", std::string("\xFF\xFEl\0d\0", 6)).unknown,
              ElementsAre(HasSubstr("UTF-16")));
}

TEST(WrittenLog, IsNeverCleanWhenNothingIsRecognised) {
  for (const std::string log :
       {"", "all is well\n", "ld: skipping incompatible /lib/libm.so when searching for -lm\n"}) {
    const Report report = rules::explain_log("log", log);
    EXPECT_THAT(report.findings, IsEmpty());
    EXPECT_EQ(report.unknown.size(), 1);
  }
  const Report warned = rules::explain_log(
      "log", "icc: command line warning #10006: ignoring unknown option '-x'\nmake: *** [all] Error 1\n");
  EXPECT_THAT(rules_of(warned), ElementsAre("flag-unsupported"));
  EXPECT_THAT(warned.unknown, ElementsAre(HasSubstr("line 2")));
}

TEST(WrittenLog, SurvivesShuffledWords) {
  const Strings words = split_blanks(
      "gcc -o -l -L -lm -c a.o libm.a( undefined undefined reference to symbol error: cannot find ` ' \" : "
      "... "
      "\033[ \xE2 @ ( operator< needed by not found skipping incompatible when searching for \\ >>> "
      "referenced");
  std::set<std::string> seen;
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    std::string log;
    for (int count = dice.below(60); count > 0; --count) {
      log += dice.percent(8) ? dice.pick({"undefined reference to", "cannot find"}) : dice.pick(words);
      log += dice.pick({" ", " ", " ", "\n", ""});
    }
    const Report report = rules::explain_log("log", log);
    EXPECT_TRUE(!report.findings.empty() || !report.unknown.empty()) << log;
    for (const Finding& finding : report.findings) seen.emplace(finding.rule->name);
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"missing-library", "library-not-found"}));
}

}  // namespace
}  // namespace tests
