// Code for a newer processor. Each verdict is compared with a run under `qemu-x86_64 -cpu`, and the table of
// processors with what the compilers say of them.
#include <elf.h>

#include "linkcheck/driver/compiled_features.h"
#include "linkcheck/elf/cpu.h"
#include "tests/cases/case.h"

namespace tests {
namespace {

/// Under -O3 its loops use whatever -march allows.
constexpr std::string_view kLoops = R"(
double x[64], y[64];
int a[64], b[64];
int main(int count, char** words) {
  for (int i = 0; i < 64; ++i) x[i] = x[i] * count + y[i];
  for (int i = 0; i < 64; ++i) a[i] = a[i] * b[i] + count;
  return a[count] + x[count] > 9;
})";

constexpr std::string_view kProduct = R"(
void dgemm_(char*, char*, int*, int*, int*, double*, double*, int*, double*, int*, double*, double*, int*);
double m[64 * 64], c[64 * 64], one = 1;
int main(void) {
  int n = 64;
  dgemm_("N", "N", &n, &n, &n, &one, m, &n, m, &n, &one, c, &n);
  return one * 3 < 1;
})";

class WrongProcessor : public Case {
 protected:
  void SetUp() override {
    NEEDS("qemu-x86_64");
    if (this_cpu().machine != EM_X86_64) GTEST_SKIP() << "the compiler does not build for x86-64";
    environment.unset("OPENBLAS_CORETYPE");
    write("loops.c", kLoops);
    write("product.c", kProduct);
  }

  /// For each processor, check finds the fault just if ./a.out fails there. Returns those on which it fails.
  std::string processors_that_fail() const {
    Strings failing;
    for (const auto& [ours, qemus] : {std::pair{"core2", "core2duo"},
                                      {"nehalem", "Nehalem"},
                                      {"sandybridge", "SandyBridge"},
                                      {"haswell", "Haswell"}}) {
      const bool fails = shell(sformat("ulimit -c 0; qemu-x86_64 -cpu {} ./a.out", qemus)).status != 0;
      EXPECT_EQ(doctor(sformat("check a.out --cpu {}", ours)).faults(), fails ? "wrong-processor" : "")
          << ours;
      if (fails) failing.emplace_back(ours);
    }
    return join(failing);
  }
};

TEST_F(WrongProcessor, TheInstructionsOfAnUnmarkedProgramAreJudged) {
  for (const auto& [level, failing] : {std::pair{"x86-64", ""},
                                       {"x86-64-v2", "core2"},
                                       {"sandybridge", "core2 nehalem"},
                                       {"x86-64-v3", "core2 nehalem sandybridge"},
                                       {"x86-64-v4", "core2 nehalem sandybridge haswell"}}) {
    for (const char* linking : {"-s", "-static"}) {
      must(sformat("gcc -O3 -mprefer-vector-width=512 -march={} {} loops.c", level, linking));
      EXPECT_EQ(processors_that_fail(), failing) << level << ' ' << linking;
    }
  }
}

TEST_F(WrongProcessor, CodeThatIsChosenAtRunTimeIsLeftAlone) {
  write("chosen.c",
        "double x[64];\n"
        "ATTRIBUTE void scale(void) { for (int i = 0; i < 64; ++i) x[i] *= 3; }\n"
        "int main(void) { if (TEST) scale(); }\n");
  for (
      const char* command :
      {R"(gcc -O3 -s chosen.c -DTEST='__builtin_cpu_supports("avx2")' -DATTRIBUTE='[[gnu::target("avx2")]]')",
       R"(gcc -O3 -s chosen.c -DTEST=1 -DATTRIBUTE='[[gnu::target_clones("avx2", "default")]]')",
       "gcc product.c -lopenblas", "gcc product.c -l:libopenblas.a -lm"}) {
    must(command);
    EXPECT_EQ(processors_that_fail(), "") << command;
  }
  must("gcc -march=sandybridge product.c -l:libopenblas.a -lm");
  EXPECT_EQ(processors_that_fail(), "core2 nehalem");
}

TEST_F(WrongProcessor, StaticMklIsLeftAlone) {
  const std::string mkl = install_named_by("TEST_MKL");
  if (mkl.empty()) GTEST_SKIP() << "TEST_MKL is not set";
  must(
      sformat("gcc product.c -L{}/lib -Wl,--start-group -l:libmkl_intel_lp64.a -l:libmkl_sequential.a "
              "-l:libmkl_core.a -Wl,--end-group -lm",
              mkl));
  must("qemu-x86_64 -cpu Nehalem ./a.out");
  EXPECT_EQ(doctor("check a.out --cpu x86-64-v2").faults(), "");
}

TEST_F(WrongProcessor, TheLoaderRefusesAMarkedProgramOrLibrary) {
  must("gcc loops.c -Wl,-z,x86-64-v3");
  EXPECT_EQ(processors_that_fail(), "core2 nehalem sandybridge");
  EXPECT_THAT(shell("qemu-x86_64 -cpu Nehalem ./a.out 2>&1 | hpl-doctor explain -").output,
              HasSubstr("wrong-processor"));
  library("libf.so", "int f(void) { return 0; }", "-Wl,-z,x86-64-v2");
  object("main.o", "int f(void); int main(void) { return f(); }");
  must("gcc main.o -L. -lf -Wl,-rpath,$PWD");
  EXPECT_EQ(processors_that_fail(), "core2");
}

TEST_F(WrongProcessor, ItChoosesTheHwcapsFolder) {
  must("mkdir -p glibc-hwcaps/x86-64-v3");
  library("libf.so", "int f(void) { return 0; }", "-Wl,-z,x86-64-v3");
  object("main.o", "int f(void); int main(void) { return f(); }");
  must("gcc main.o -L. -lf -Wl,-rpath,$PWD; mv libf.so glibc-hwcaps/x86-64-v3");
  library("libf.so", "int f(void) { return 0; }");
  EXPECT_EQ(processors_that_fail(), "");
  EXPECT_THAT(must("hpl-doctor check a.out --tree --cpu haswell"), HasSubstr("x86-64-v3/libf.so"));
  EXPECT_THAT(must("hpl-doctor check a.out --tree --cpu nehalem"), Not(HasSubstr("x86-64-v3")));
}

TEST_F(WrongProcessor, ForcedOpenBlasKernelsAreJudged) {
  must("gcc product.c -lopenblas");
  environment.set("OPENBLAS_CORETYPE", "Haswell");
  EXPECT_EQ(processors_that_fail(), "core2 nehalem sandybridge");
  must("gcc loops.c");
  EXPECT_EQ(processors_that_fail(), "");
}

TEST_F(WrongProcessor, FlagsAreJudgedBeforeAnythingIsBuilt) {
  const std::string command = "gcc -O3 -march=haswell loops.c";
  EXPECT_EQ(doctor("check --cpu znver2 -- " + command).faults(), "");
  EXPECT_EQ(doctor("check --cpu nehalem -- " + command).faults(), "wrong-processor");
  EXPECT_EQ(doctor("check --cpu nehalem -- " + command + " -march=core2").faults(), "");
  EXPECT_EQ(doctor("check --cpu haswell -- gcc -march=znver2 loops.c")["wrong-processor"].severity,
            "warning");
  EXPECT_EQ(faults_of("gcc -march=native loops.c"), "");
  must(must("hpl-doctor fix --cpu nehalem -- " + command));
  EXPECT_EQ(processors_that_fail(), "core2");

  plant_tree();
  write_make_arch({{"CCFLAGS", "$(HPL_DEFS) -O3 -march=native"}});
  EXPECT_EQ(doctor("check Make.test --cpu x86-64").faults(), "wrong-processor");
  must("hpl-doctor fix Make.test --cpu x86-64");
  EXPECT_THAT(read("Make.test"), HasSubstr("-O3 -march=x86-64"));
}

TEST_F(WrongProcessor, AnImageIsJudgedOnlyForANamedOne) {
  must("mkdir -p root/bin; gcc -O3 -static -march=bdver1 loops.c -o root/bin/app");
  EXPECT_EQ(doctor("image root").faults(), "");
  EXPECT_EQ(doctor("image root --cpu haswell").faults(), "wrong-processor");
  EXPECT_EQ(shell("hpl-doctor image root --cpu absent").status, 2);
}

TEST_F(WrongProcessor, PowerFlagsAreJudged) {
  NEEDS("powerpc64le-linux-gnu-gcc");
  const std::string command = "powerpc64le-linux-gnu-gcc -static -O3 -mcpu=power10 loops.c";
  must(command);
  for (const std::string cpu : {"power9", "power10"}) {
    const bool fails = shell("ulimit -c 0; qemu-ppc64le -cpu " + cpu + " ./a.out").status != 0;
    EXPECT_EQ(fails, cpu == "power9");
    EXPECT_EQ(doctor(sformat("check --cpu {} -- {}", cpu, command)).faults(), fails ? "wrong-processor" : "");
  }
}

TEST_F(WrongProcessor, TheTableAgreesWithTheCompilers) {
  Toolchain toolchain;
  std::size_t compared = 0;
  for (const Cpu& cpu : named_cpus()) {
    const bool is_architecture = cpu.machine == EM_X86_64 || cpu.name.starts_with("armv");
    const std::string compiler = cpu.machine == EM_X86_64  ? "gcc"
                                 : cpu.machine == EM_PPC64 ? "powerpc64le-linux-gnu-gcc"
                                                           : "clang --target=aarch64-linux-gnu";
    const std::string command = sformat("{} {}={}", compiler, is_architecture ? "-march" : "-mcpu", cpu.name);
    if (shell(command + " -E -xc /dev/null").status != 0) continue;  // It is newer than the compiler.
    Words words;
    for (const std::string& word : split_blanks(command)) words.push_back({word, {}});
    EXPECT_THAT(features_compiled_for(toolchain, linkcheck::Command::parse(words, folder(), environment)),
                testing::UnorderedElementsAreArray(cpu.features))
        << cpu.name;
    ++compared;
  }
  EXPECT_GT(compared, named_cpus().size() / 2);
}

}  // namespace
}  // namespace tests
