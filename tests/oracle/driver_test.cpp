// Whole commands, as people type them: each is replayed through its driver's dry run, and then really run.
#include <gmock/gmock.h>

#include "linkcheck/driver/dry_run.h"
#include "linkcheck/link/replay.h"
#include "linkcheck/shell/shell.h"
#include "tests/oracle/link_behaviour.h"

namespace tests {
namespace {

using testing::HasSubstr;

constexpr const char* kBlasUser =
    "#include <math.h>\nvoid dgemm_(void);\n"
    "int main(int count, char** words) { if (count > 9) dgemm_(); return words[0][(int)sqrt(count)]; }\n";

class DriverOracle : public testing::Test {
 protected:
  void SetUp() override {
    workspace_.write("main.c", kBlasUser);
    workspace_.write("member_blas.c", "void dgemm_(void) {}\n");
    workspace_.must(
        "gcc -c -fPIC main.c member_blas.c; ar rc libstatic.a member_blas.o;"
        "gcc -shared member_blas.o -o libshared.so");
  }

  bool installed(const std::string& tool) const {
    return find_program(tool, workspace_.environment).has_value();
  }

  Behaviour replay(const std::string& text) {
    const std::string& folder = workspace_.folder();
    const Command command =
        Command::parse(words_from_nowhere(split_quoted(text)), folder, workspace_.environment);
    run_ = dry_run(toolchain_, command);
    FolderRoot host;
    FileSet files(host);
    const LinkResult link =
        replay_link(files, {LinkerLine::parse(expand_response_files(run_.linker_arguments, folder)),
                            identify_linker(toolchain_, run_.linker, command.environment), folder,
                            command.environment, run_.links_device_code});
    unknown_ = join(link.unknown, "; ");
    stops_early_ = !link.succeeds() && (!link.problems.empty() || link.undefined.empty());
    return behaviour_of(link);
  }

  /// Holds the replay to the real command, and returns whether that links.
  bool links(const std::string& start, const std::string& expected_unknown = {}) {
    const std::string command = start + " -o output";
    const Behaviour predicted = replay(command);
    const Dialect dialect = dialect_of(split_blanks(start)[0]);
    const char* trace = dialect == Dialect::Linker ? " -t -t"
                        : dialect == Dialect::Nvcc ? " -Xlinker -t,-t"
                                                   : " -Wl,-t,-t";
    const Outcome outcome = workspace_.shell(command + trace);
    const Behaviour real = behaviour_of(outcome, workspace_);
    EXPECT_EQ(run_.literal_reason, "") << command;
    EXPECT_EQ(unknown_.substr(0, expected_unknown.empty() ? unknown_.size() : expected_unknown.size()),
              expected_unknown)
        << command;
    if (stops_early_) {
      EXPECT_FALSE(real.links) << command;
    } else {
      EXPECT_EQ(predicted.text(), real.text()) << command << '\n' << outcome.errors;
    }
    return real.links;
  }

  /// One letter for each of bfd, gold and lld: y if the command links.
  std::string verdicts(const std::string& command) {
    std::string letters;
    for (const std::string linker : {"bfd", "gold", "lld"})
      letters += links(command + " -fuse-ld=" + linker) ? 'y' : 'n';
    return letters;
  }

  Workspace workspace_;
  Toolchain toolchain_;
  DryRun run_;
  std::string unknown_;
  bool stops_early_ = false;
};

TEST_F(DriverOracle, CLines) {
  for (const std::string compiler : {"gcc", "clang"}) {
    EXPECT_EQ(verdicts(compiler + " main.o -L. -lshared -lm"), "yyy");
    EXPECT_EQ(verdicts(compiler + " main.o -L. -lstatic"), "nnn");
    EXPECT_EQ(verdicts(compiler + " -L. -lstatic main.o -lm"), "nny");
    EXPECT_EQ(verdicts(compiler + " -static main.o -L. -lstatic -lm -pthread"), "yyy");
    EXPECT_EQ(verdicts(compiler + " -static main.o -L. -lshared -lm"), "nnn");
    EXPECT_EQ(verdicts(compiler + " -shared main.o -Wl,-z,defs -lm"), "nnn");
  }
  EXPECT_TRUE(links("gcc -static-pie main.o libstatic.a -lm"));
  // The distribution's own compiler is the one that has 32-bit libraries.
  EXPECT_EQ(verdicts("/usr/bin/gcc -m32 main.c member_blas.c -lm"), "yyy");
  EXPECT_EQ(verdicts("/usr/bin/gcc -m32 main.c -L. -lshared -lm"), "nnn");
  EXPECT_EQ(verdicts("gcc -ffunction-sections -Dmain=unused main.c -nostartfiles -Wl,--gc-sections,-e,dgemm_ "
                     "libstatic.a"),
            "yyy");
}

TEST_F(DriverOracle, CppAndFortranLines) {
  workspace_.write(
      "a.cpp",
      "#include <iostream>\n#include <thread>\n#include <vector>\nint count();\n"
      "int main() { std::thread([] { std::cout << std::vector<int>(count()).size(); }).join(); }\n");
  workspace_.write("b.cpp", "#include <vector>\nint count() { return std::vector<int>(3).at(1); }\n");
  workspace_.write("grid.f90",
                   "module grid\ncontains\nsubroutine show\nprint *, 1\nend subroutine\nend module\n");
  workspace_.write("p.f90", "use grid\ncommon /shared/ x\ncall show\ncall dgemm\nend\n");
  workspace_.must("g++ -c a.cpp b.cpp; gfortran -c grid.f90 p.f90");
  EXPECT_EQ(verdicts("g++ a.o b.o -fopenmp"), "yyy");
  EXPECT_EQ(verdicts("g++ a.o b.o -static -Wl,--gc-sections"), "yyy");
  EXPECT_EQ(verdicts("clang++ a.o b.o -static-libstdc++"), "yyy");
  EXPECT_EQ(verdicts("gfortran p.o grid.o -L. -lshared"), "yyy");
  EXPECT_EQ(verdicts("gfortran p.o grid.o libstatic.a -static"), "yyy");
  EXPECT_EQ(verdicts("gcc p.o grid.o libstatic.a"), "nnn");
  EXPECT_TRUE(links("gfortran grid.f90 p.f90 libstatic.a"));
  EXPECT_FALSE(links("gfortran p.f90 libstatic.a"));
}

TEST_F(DriverOracle, ResponseFiles) {
  workspace_.write("outer.rsp", "'main.o' @inner.rsp\n-lm");
  workspace_.write("inner.rsp", "-L \".\"\n-lstatic");
  workspace_.write("ld.rsp", "-shared -z defs main.o @inner.rsp");
  EXPECT_EQ(verdicts("gcc @outer.rsp"), "yyy");
  EXPECT_EQ(verdicts("gcc -Wl,@outer.rsp"), "yyy");
  EXPECT_EQ(verdicts("gcc -Wl,@inner.rsp main.o -lm"), "nny");
  for (const std::string linker : {"ld.bfd", "ld.gold", "ld.lld"}) {
    EXPECT_FALSE(links(linker + " @ld.rsp"));
    EXPECT_TRUE(links(linker + " @ld.rsp --defsym=sqrt=dgemm_"));
  }
}

TEST_F(DriverOracle, ScriptsThatPlaceSections) {
  workspace_.write("scripts/extra.ld", "SECTIONS{\n .extra : { *(.extra) }\n}\nINSERT AFTER .data;\n");
  workspace_.write("assign.ld", "SECTIONS { .extra : { first = .; *(.extra) } } INSERT AFTER .data\n");
  for (const std::string linker : {"bfd", "lld"}) {
    const std::string command = "gcc main.o -lm -fuse-ld=" + linker;
    EXPECT_TRUE(links(command + " -Lscripts -T extra.ld libstatic.a"));
    EXPECT_FALSE(links(command + " -T scripts/extra.ld"));
    EXPECT_TRUE(links(command + " -T assign.ld libstatic.a", "the linker script assign.ld uses SECTIONS"));
  }
}

TEST_F(DriverOracle, LinkTimeOptimisation) {
  workspace_.write("blas.c", "volatile int calls; void dgemm_(void) { ++calls; }\n");
  workspace_.must(
      "gcc -flto -c blas.c -o gcc_blas.o; gcc -flto -c main.c -o gcc_main.o; gcc-ar rc libgnu.a gcc_blas.o;"
      "clang -flto -c blas.c -o llvm_blas.o; clang -flto=thin -c main.c -o llvm_main.o;"
      "gcc -flto -ffat-lto-objects -c blas.c -o fat_blas.o; ar rcS libllvm.a llvm_blas.o");
  EXPECT_EQ(verdicts("gcc -flto gcc_main.o libgnu.a -lm"), "yyn");
  EXPECT_EQ(verdicts("gcc main.o libgnu.a -lm"), "yyn");
  EXPECT_EQ(verdicts("gcc main.o fat_blas.o -lm"), "yyy");
  EXPECT_EQ(verdicts("gcc main.o llvm_blas.o -lm"), "nny");
  EXPECT_EQ(verdicts("clang -flto llvm_main.o llvm_blas.o -lm"), "yyy");
  EXPECT_TRUE(links("clang -fuse-ld=lld llvm_main.o libllvm.a -lm"));
  EXPECT_FALSE(links("gcc -flto gcc_main.o libgnu.a", "link-time optimisation"));
  EXPECT_FALSE(links("clang -fuse-ld=lld llvm_main.o -lm", "link-time optimisation"));
}

/// Each way of taking an address, in each code model, into each kind of output.
TEST_F(DriverOracle, FixedAddresses) {
  const Strings sources{"static int v; int* f(void) { return &v; }", "int v; int f(void) { return v; }",
                        "extern int v[]; int f(long i) { return v[i]; }",
                        "int g(void); int f(void) { return g(); }"};
  workspace_.write("rest.c",
                   "__attribute__((weak)) int v; int g(void) { return 0; } int main(void) { return 0; }");
  int failures = 0;
  for (const std::string processor : {"x86_64", "aarch64"}) {
    const std::string prefix = processor + "-linux-gnu-";
    const auto compile = [&](const std::string& words) {
      workspace_.must(sformat("clang --target={}-linux-gnu -O1 -c {}", processor, words));
    };
    if (!installed(prefix + "ld.gold")) GTEST_SKIP() << prefix << "ld.gold is not installed";
    compile("-fPIC rest.c");
    for (const std::string& source : sources) {
      workspace_.write("f.c", source);
      for (const std::string model : {"-fno-pic", "-fPIE", "-fPIC"}) {
        SCOPED_TRACE(sformat("{} {}", model, source));
        compile(model + " f.c");
        for (const std::string& linker : {prefix + "ld.bfd", prefix + "ld.gold", std::string("ld.lld")}) {
          for (const char* output : {"-pie -e main", "-shared", "-shared -Bsymbolic"})
            failures += static_cast<int>(!links(sformat("{} {} f.o rest.o", linker, output)));
        }
      }
    }
  }
  EXPECT_GT(failures, 20);
}

TEST_F(DriverOracle, MpiWrappers) {
  workspace_.write("mpi.c", "#include <mpi.h>\nint main(void) { return MPI_Barrier(MPI_COMM_WORLD); }\n");
  if (!installed("mpicc.mpich") || !installed("mpicc.openmpi")) GTEST_SKIP() << "both MPIs are needed";
  workspace_.must("mpicc.openmpi -c mpi.c");
  EXPECT_EQ(verdicts("mpicc.openmpi mpi.o"), "yyy");
  EXPECT_EQ(verdicts("mpicc.mpich mpi.o"), "nnn");
  EXPECT_TRUE(links("mpicc.mpich -cc=clang mpi.c"));
}

TEST_F(DriverOracle, Nvcc) {
  if (!installed("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  workspace_.write("k.cu",
                   "extern \"C\" int cublasCreate_v2(void*); __global__ void k() {}\n"
                   "int main() { k<<<1, 1>>>(); return cublasCreate_v2(0); }\n");
  workspace_.must("nvcc -dc k.cu");
  EXPECT_TRUE(links("nvcc k.o -lcublas"));
  EXPECT_FALSE(links("nvcc k.o -cudart shared"));
  EXPECT_TRUE(links("nvcc -ccbin clang++ k.o -lcublas"));
  EXPECT_TRUE(replay("nvcc k.cu -lcublas").links);
  if (installed("mpicxx")) {
    EXPECT_TRUE(links("nvcc -ccbin mpicxx k.o -lcublas"));
  }
}

TEST_F(DriverOracle, IntelCompilers) {
  if (!installed("icx") || !installed("mpiicx")) GTEST_SKIP() << "icx and mpiicx are not installed";
  workspace_.write("mpi.c", "#include <mpi.h>\nint main(void) { return MPI_Barrier(MPI_COMM_WORLD); }\n");
  EXPECT_TRUE(links("icx main.o -L. -lshared"));
  EXPECT_TRUE(links("icx -qopenmp main.c libstatic.a"));
  EXPECT_FALSE(links("icx libstatic.a main.o"));
  EXPECT_TRUE(links("mpiicx mpi.c"));
  EXPECT_TRUE(links("mpiicc -cc=icx mpi.c"));
  replay("mpiicc main.o");
  EXPECT_THAT(run_.driver.wrapper_failure, HasSubstr("icc"));
}

TEST_F(DriverOracle, AbsentOrUnknownDriverGivesTheLiteralLine) {
  workspace_.must("printf '#!/bin/sh\\ntouch ran\\n' > frontend; chmod +x frontend");
  for (const std::string driver : {"absent-pgcc", "./frontend"}) {
    EXPECT_TRUE(replay(driver + " -fast main.o -L. -lstatic -lm").links);
    EXPECT_THAT(run_.literal_reason, HasSubstr(driver));
    EXPECT_THAT(replay(driver + " -L. -lstatic main.o -lm").undefined, testing::ElementsAre("dgemm_"));
  }
  EXPECT_FALSE(workspace_.has("ran"));
}

}  // namespace
}  // namespace tests
