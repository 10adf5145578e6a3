// `explain LOG`, on what the real tools print, as printed and as a web page would leave it.
#include <gmock/gmock.h>

#include <set>

#include "rules/log/explain_log.h"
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

/// The log itself, then the same after each accident of pasting.
Strings pasted_forms(const std::string& log) {
  const std::string curly = replace_all(replace_all(log, "`", "\u2018"), "'", "\u2019");
  return {log,
          curly,
          replace_all(log, "`", ""),
          replace_all(log, "\n", " "),
          replace_all(replace_all(curly, "\n", " "), " -l", " \u2013l"),
          replace_all(replace_all(replace_all(log, ">", "&gt;"), "'", "&#39;"), "\n", "\r\n"),
          replace_all(log, "error", "\033[1;31merror\033[m\033[K")};
}

void expect_rules(const std::string& log, const std::string& expected) {
  for (const std::string& pasted : pasted_forms(log))
    ASSERT_EQ(join(rules_of(rules::explain_log("log", pasted))), expected) << pasted;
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
      EXPECT_THAT(split(log, '\n').at(at.line - 1), HasSubstr("dgemv_"));
    }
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
  for (const std::string compiler : {"gcc", "clang"}) {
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
      {"nvc-Error-Unknown switch: -funroll-all\n", "flag-unsupported"},
      {"NVFORTRAN-F-0004-Unable to open MODULE file magma.mod (t.f90: 2)\n", "path-missing"},
      {"icc: command line error: option '-openmp' is not supported.\n", "flag-unsupported"},
      {"hpl.h(3): catastrophic error: cannot open source file \"mpi.h\"\n", "path-missing"},
      {"icc -o x a.o libmkl_intel_lp64.a libmkl_sequential.a libmkl_core.a\n"
       "libmkl_core.a(b.o): In function `f':\nb.c:(.text+0x1): undefined reference to `mkl_blas_dgemm'\n",
       "link-order"},
      {"gcc -o x a.o -lmpich\na.o: undefined reference to `ompi_mpi_comm_world'\n", "mixed-mpi"},
      {"/opt/libx.so: undefined reference to `memcpy@GLIBC_2.14'\n", "symbol-version"},
      {"error: static assertion failed: \"MPI_Address was removed in MPI-3.0.\"\n", "removed-mpi-api"},
      {"./xhpl: error while loading shared libraries: libcuda.so.1: cannot open shared object file\n",
       "missing-at-load"},
      {"libmkl_intel_lp64.so: cannot open shared object file: No such file or directory\n", "dlopen-missing"},
      {"CUDA driver version is insufficient for CUDA runtime version\n", "cuda-driver-too-old"},
      {"no kernel image is available for execution on the device\n", "gpu-arch-mismatch"},
      {"cudaGetDeviceCount: CUDA driver is a stub library\n", "cuda-stub-at-runtime"},
      {"OMP: Error #15: Initializing libiomp5.so, but found libomp.so already initialized.\n",
       "mixed-openmp"},
      {" ** On entry to DGEMM  parameter number  8 had an illegal value\n", "blas-integer-width"},
      {"- The relative machine precision (eps) is taken to be 0.000000e+00\n", "unsafe-fp-flags"},
      {"on line 9 of function HPL_pdinfo:\n>>> Value of NB less than 1 <<<\n", "hpl-dat"},
      {too_few, "hpl-dat"},
      {too_few + too_few, "mpi-launcher-mismatch"},
  };
  for (const auto& [log, rules] : cases) expect_rules(log, rules);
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
