// Faults that strike when a program starts or runs. Each is shown to be real by starting it.
#include "tests/cases/case.h"

namespace tests {
namespace {

class Program : public Case {
 protected:
  Program() { object("main.o", "int f(void); int main(void) { return f(); }"); }

  /// ./a.out really fails with `complaint`, and check names just these faults.
  Diagnosis expect_fails(const std::string& complaint, const std::string& faults,
                         const std::string& options = "") const {
    const Outcome real = shell("LD_BIND_NOW=1 ./a.out");
    EXPECT_NE(real.status, 0);
    EXPECT_THAT(real.errors + real.output, HasSubstr(complaint));
    Diagnosis diagnosis = doctor("check a.out " + options);
    EXPECT_EQ(diagnosis.faults(), faults) << diagnosis.text;
    return diagnosis;
  }

  void expect_starts(const std::string& options = "") const {
    must("LD_BIND_NOW=1 ./a.out");
    const Diagnosis diagnosis = doctor("check --fail-on warning a.out " + options);
    EXPECT_EQ(diagnosis.status, 0) << diagnosis.text;
  }

  std::string run_path(const std::string& name) const { return " -Wl,-rpath," + path(name); }
  const std::string zero = "int f(void) { return 0; }";
};

TEST_F(Program, NeedsCublas3WhereOnly4IsInstalled) {
  library("cuda/lib64/libcublas.so.3", zero);
  must("gcc main.o cuda/lib64/libcublas.so.3" + run_path("cuda/lib64") +
       "; mv cuda/lib64/libcublas.so.3 old");
  library("cuda/lib64/libcublas.so.4", zero);
  EXPECT_THAT(
      expect_fails("libcublas.so.3: cannot open", "stale-soname")["stale-soname"].text,
      testing::AllOf(HasSubstr("only libcublas.so.4"), HasSubstr("relink"), HasSubstr("never symlink")));

  must("ln -s libcublas.so.4 cuda/lib64/libcublas.so.3; ./a.out");
  EXPECT_EQ(doctor("check a.out").faults(), "soname-mismatch");
  must("mv old cuda/lib64/libcublas.so.3");
  expect_starts();
  expect_healthy("gcc main.o cuda/lib64/libcublas.so.4" + run_path("cuda/lib64"));
}

TEST_F(Program, ARealOlderCudaRuntime) {
  NEEDS("nvcc");
  const std::string old_cuda = install_named_by("TEST_CUDA12");
  if (old_cuda.empty()) GTEST_SKIP() << "TEST_CUDA12 does not name a CUDA 12";
  object("t.o",
         "int cudaRuntimeGetVersion(int*); int main(void) { int v; return cudaRuntimeGetVersion(&v); }");
  must(sformat("gcc t.o {}/lib/libcudart.so.12", old_cuda));
  expect_fails("libcudart.so.12", "stale-soname");
  expect_fails("libcudart.so.12", "not-on-loader-path", "--search " + old_cuda);
  must(
      "mkdir links; ln -s $(ldconfig -p | sed -n 's/.*libcudart.so.13 .*=> //p' | head -1) "
      "links/libcudart.so.12");
  environment.set("LD_LIBRARY_PATH", path("links"));
  expect_fails("version", "soname-mismatch");
}

TEST_F(Program, TrueAliasesAreQuiet) {
  library("lib/libomp.so.5", zero);
  library("lib/libiomp5.so", zero);
  must("gcc main.o lib/libiomp5.so" + run_path("lib") + "; ln -sf libomp.so.5 lib/libiomp5.so");
  expect_starts();
  library("lib/libf.so.1.2", zero);
  must("gcc main.o lib/libf.so.1.2" + run_path("lib"));
  library("lib/libf.so.1", zero);
  must("ln -sf libf.so.1 lib/libf.so.1.2");
  expect_starts();
}

TEST_F(Program, TheLoaderMeetsOnlyThe32BitFolder) {
  library("cuda/lib/libcudart.so.4", zero, "-m32 -nostdlib");
  library("cuda/lib64/libcudart.so.4", zero);
  must("gcc main.o cuda/lib64/libcudart.so.4");
  environment.set("LD_LIBRARY_PATH", path("cuda/lib"));
  EXPECT_THAT(expect_fails("wrong ELF class", "wrong-elf-class")["wrong-elf-class"].files,
              testing::Contains(path("cuda/lib64/libcudart.so.4")));
  expect_mended("gcc main.o cuda/lib64/libcudart.so.4");
  must("gcc main.o cuda/lib64/libcudart.so.4");
  environment.set("LD_LIBRARY_PATH", path("cuda/lib") + ":" + path("cuda/lib64"));
  expect_starts();
  EXPECT_THAT(must("hpl-doctor check --tree a.out"),
              testing::AllOf(HasSubstr("lib64/libcudart.so.4 [LD_LIBRARY_PATH"),
                             HasSubstr("skipped " + path("cuda/lib/"))));
}

TEST_F(Program, ALibraryIsWhereTheLoaderDoesNotLook) {
  library("lib/libf.so", zero);
  expect_broken("gcc main.o -Llib -lf", "not-on-loader-path");
  expect_fails("libf.so: cannot open", "not-on-loader-path");
  EXPECT_EQ(must("hpl-doctor fix --no-rpath -- gcc main.o -Llib -lf"), "gcc main.o -Llib -lf\n");
  expect_mended("gcc main.o -Llib -lf");
  must("gcc main.o -Llib -lf");
  environment.set("LD_LIBRARY_PATH", path("lib"));
  expect_starts();
  EXPECT_EQ(doctor("check a.out")["not-on-loader-path"].severity, "note");
}

TEST_F(Program, ARunpathDoesNotServeTheLibrariesOwnDependencies) {
  library("lib/libg.so", "int g(void) { return 0; }");
  library("lib/libf.so", "int g(void); int f(void) { return g(); }", "-Llib -lg");
  const std::string command = "gcc main.o -Llib -lf" + run_path("lib");
  expect_broken(command + " -Wl,--enable-new-dtags", "not-on-loader-path");
  expect_mended(command + " -Wl,--enable-new-dtags");
  // Debian's ld writes RUNPATH by default, and conda's writes RPATH.
  for (const std::string& linked : {command, "/usr/bin/" + command})
    EXPECT_EQ(doctor("check -- " + linked).faults().empty(), link_and_start(linked).status == 0) << linked;
  expect_broken("gcc main.o -Llib -lf", "not-on-loader-path");
  expect_mended("gcc main.o -Llib -lf");
}

TEST_F(Program, ALibraryASymbolOrTheInterpreterIsAbsent) {
  library("lib/libf.so", zero);
  must("gcc main.o -Llib -lf" + run_path("lib"));
  library("lib/libf.so", "int other(void) { return 0; }");
  EXPECT_THAT(expect_fails("undefined symbol: f", "missing-at-load")["missing-at-load"].symbols,
              testing::ElementsAre("f"));
  must("echo text > lib/libf.so");
  expect_fails("libf.so", "damaged-file");
  must("rm lib/libf.so");
  expect_fails("libf.so: cannot open", "missing-at-load");
  object("f.o", zero);
  must("gcc main.o f.o -Wl,-dynamic-linker,/absent/ld.so");
  expect_fails("not found", "missing-at-load");
}

TEST_F(Program, HasNoExecutePermission) {
  object("f.o", zero);
  must("gcc main.o f.o; chmod 644 a.out");
  expect_fails("Permission denied", "permission-denied");
  expect_healthy("gcc main.o f.o");
  library("libf.so", zero);
  must("chmod 644 libf.so");
  EXPECT_EQ(doctor("check libf.so").faults(), "");
}

TEST_F(Program, PluginsAndStaticProgramsAreQuiet) {
  library("plugin.so", "int from_host(void); int f(void) { return from_host(); }");
  EXPECT_EQ(doctor("check --fail-on warning plugin.so").status, 0);
  object("f.o", zero);
  expect_healthy("gcc -static main.o f.o");
}

TEST_F(Program, TheLoadersCacheIsStale) {
  if (geteuid() != 0) GTEST_SKIP() << "chroot needs root";
  library("root/opt/lib/libf.so.1", zero);
  must(
      "gcc main.o root/opt/lib/libf.so.1 -o root/program; mkdir root/etc; echo /opt/lib > "
      "root/etc/ld.so.conf;"
      "for file in $(ldd /bin/true | grep -o '/[^ ]*'); do cp --parents $file root; done");
  EXPECT_NE(shell("chroot root /program").status, 0);
  EXPECT_EQ(doctor("check --sysroot root root/program").faults(), "stale-loader-cache");
  must("ldconfig -r root; chroot root /program");
  EXPECT_EQ(doctor("check --sysroot root root/program").faults(), "");
  must("rm root/etc/ld.so.conf; chroot root /program");
  EXPECT_EQ(doctor("check --sysroot root root/program").faults(), "");
}

TEST_F(Program, ALibraryIsTooOld) {
  write("old.map", "F_1 { global: *; };");
  write("new.map", "F_1 { global: g; }; F_2 { global: f; };");
  library("old/libf.so", zero + " int g(void) { return 0; }", "-Wl,--version-script=old.map");
  library("new/libf.so", zero + " int g(void) { return 0; }", "-Wl,--version-script=new.map");
  const std::string command = "gcc main.o -Lnew -lf" + run_path("old");
  expect_broken(command, "symbol-version");
  EXPECT_THAT(expect_fails("F_2", "symbol-version")["symbol-version"].symbols, testing::ElementsAre("F_2"));
  expect_mended(command);
  object("g.o", "int g(void); int main(void) { return g(); }");
  must("gcc g.o -Lold -lf" + run_path("new"));
  expect_starts();
}

TEST_F(Program, SiblingsComeFromTwoInstalls) {
  library("a/libcublasLt.so.12", "int lt_new(void) { return 0; } char padding[9000] = {1};");
  library("b/libcublasLt.so.12", "int lt_old(void) { return 0; }");
  library("a/libcublas.so.12", "int lt_new(void); int f(void) { return lt_new(); }", "a/libcublasLt.so.12");
  must("gcc main.o a/libcublas.so.12 -Wl,-rpath-link,a");
  environment.set("LD_LIBRARY_PATH", path("b") + ":" + path("a"));
  expect_fails("lt_new", "version-skew");
  environment.set("LD_LIBRARY_PATH", path("a") + ":" + path("b"));
  expect_starts();
  must("cp a/libcublasLt.so.12 b/");
  environment.set("LD_LIBRARY_PATH", path("b") + ":" + path("a"));
  expect_starts();
}

TEST_F(Program, NvblasBehindTheHostBlas) {
  NEEDS("nvcc");
  object("t.o",
         "void dgemm_(void), dger_(void); int main(int n, char** v) { if (n > 1) { dgemm_(); dger_(); } "
         "return 0; }");
  const std::string bypassed = "gcc t.o -Wl,--no-as-needed " + cuda_libraries() + " -lopenblas -lnvblas";
  const auto binding = [&] {
    return shell("LD_BIND_NOW=1 LD_DEBUG=bindings ./a.out 2>&1 | grep 'file ./a.out.*dgemm_'").output;
  };
  must(bypassed);
  EXPECT_THAT(binding(), HasSubstr("libopenblas"));
  EXPECT_EQ(faults_of(bypassed), "gpu-bypassed");
  EXPECT_EQ(doctor("check a.out").faults(), "gpu-bypassed");
  must(must("hpl-doctor fix -- " + bypassed));
  EXPECT_THAT(binding(), HasSubstr("libnvblas"));
  EXPECT_EQ(doctor("check a.out").faults(), "");
}

class MpiProgram : public Program {
 protected:
  MpiProgram() {
    write("mpi.c",
          "#include <mpi.h>\n#include <stdio.h>\nint main(int n, char** v) { int r, s; MPI_Init(&n, &v); "
          "MPI_Comm_rank(MPI_COMM_WORLD, &r);\n"
          "MPI_Comm_size(MPI_COMM_WORLD, &s); printf(\"of %d\\n\", s); return MPI_Finalize(); }\n");
    must("mpicc.mpich -c mpi.c -o mpich.o; mpicc.openmpi -c mpi.c -o openmpi.o; rm mpi.c");
  }
};

TEST_F(MpiProgram, ObjectsOfOneFamilyWithTheOthersLibrary) {
  expect_broken("mpicc.openmpi mpich.o", "mixed-mpi");
  expect_fails("", "mixed-mpi");
  EXPECT_EQ(expect_mended("mpicc.openmpi mpich.o"), "mpicc.mpich mpich.o");
  expect_broken("mpicc.mpich openmpi.o", "mixed-mpi");
  EXPECT_EQ(expect_mended("mpicc.mpich openmpi.o"), "mpicc.openmpi openmpi.o");
  expect_mended("gcc mpich.o");
  expect_mended("gcc openmpi.o");
}

TEST_F(MpiProgram, OnlyTheOtherFamilysLauncherIsFound) {
  must(
      "mpicc.mpich mpich.o; mkdir path; ln -s $(command -v mpirun.openmpi) path/mpirun; ln -s $(command -v "
      "hpl-doctor) path/");
  EXPECT_EQ(must("path/mpirun -n 2 ./a.out"), "of 1\nof 1\n");
  const std::string full_path = environment.get("PATH");
  environment.set("PATH", path("path"));
  EXPECT_EQ(doctor("check a.out").faults(), "mpi-launcher-mismatch");
  environment.set("PATH", path("path") + ":" + full_path);
  const Reported note = doctor("check a.out")["mpi-launcher-mismatch"];
  EXPECT_EQ(note.severity, "note");
  EXPECT_EQ(must(note.files.back() + " -n 2 ./a.out"), "of 2\nof 2\n");
  must("mpicc.openmpi openmpi.o");
  EXPECT_THAT(doctor("check a.out").findings, testing::IsEmpty());
}

TEST_F(Program, TwoOpenMpRuntimes) {
  const std::string mkl = install_named_by("TEST_MKL");
  if (mkl.empty()) GTEST_SKIP() << "TEST_MKL does not name an MKL";
  object("t.o",
         "double ddot_(int*, double*, int*, double*, int*); int omp_get_thread_num(void);\n"
         "int main(void) { int n = 1; double x = 2;\n#pragma omp parallel\nomp_get_thread_num();\nreturn "
         "ddot_(&n, &x, &n, &x, &n) != 4; }",
         "-fopenmp");
  const auto command = [&](const char* threading) {
    return sformat(
        "gcc t.o -Wl,--no-as-needed {1}/libgomp.so.1 -L{0}/lib -Wl,-rpath,{1}:{0}/lib -lmkl_intel_lp64 {2} "
        "-lmkl_core -lm",
        mkl, system_libraries(), threading);
  };
  must(command("-lmkl_intel_thread -liomp5"));
  EXPECT_THAT(must("ldd a.out"),
              testing::AllOf(HasSubstr("libgomp"), testing::ContainsRegex("libi?omp5?\\.so")));
  EXPECT_EQ(faults_of(command("-lmkl_intel_thread -liomp5")), "mixed-openmp");
  EXPECT_THAT(expect_mended(command("-lmkl_intel_thread -liomp5")), HasSubstr("mkl_gnu_thread"));
  expect_healthy(command("-lmkl_sequential"));
}

class CudaProgram : public Program {
 protected:
  void SetUp() override { NEEDS("nvcc"); }

  std::string faults_for(const std::string& target) const { return doctor("check a.out " + target).faults(); }
};

TEST_F(CudaProgram, TheStubWouldBeLoaded) {
  object("t.o",
         "#include <stdio.h>\nint cuInit(int); int main(void) { int code = cuInit(0); printf(\"code %d\", "
         "code); return code; }");
  must(
      "mkdir stubs; cp $(dirname $(readlink -f $(command -v nvcc)))/../lib64/stubs/libcuda.so stubs/; ln -s "
      "libcuda.so stubs/libcuda.so.1");
  const std::string command = "gcc t.o -Lstubs -lcuda" + run_path("stubs");
  must(command);
  expect_fails("code 34", "cuda-stub-at-runtime");
  EXPECT_EQ(must("hpl-doctor fix -- " + command), "gcc t.o -Lstubs -lcuda\n");
  EXPECT_EQ(faults_of("gcc t.o -Lstubs -lcuda"), "");
  must("rm stubs/libcuda.so.1");
  EXPECT_EQ(faults_for(""), "");
}

TEST_F(CudaProgram, TheDriverIsOlderOrNewerThanWhatIsLoaded) {
  object("t.o", "int cudaGetDeviceCount(int*); int main(void) { int n; return cudaGetDeviceCount(&n); }");
  must("gcc t.o " + cuda_libraries() + " -lcudart");
  EXPECT_EQ(faults_for("--driver 470.57"), "cuda-driver-too-old");
  EXPECT_EQ(faults_for("--driver 580"), "");
  EXPECT_EQ(faults_for("--driver 600.1"), "");

  library("compat/libcuda.so.580.95.05", "int ioctl(); int cuInit(int f) { return ioctl(f, 0); }",
          "-Wl,-soname,libcuda.so.1");
  must("ln -s libcuda.so.580.95.05 compat/libcuda.so.1");
  EXPECT_EQ(faults_for("--driver 590.44"), "");
  environment.set("LD_LIBRARY_PATH", path("compat"));
  EXPECT_EQ(faults_for("--driver 590.44"), "cuda-compat-forced");
  EXPECT_EQ(faults_for("--driver 535.104"), "");
}

TEST_F(CudaProgram, TheRuntimeIsStaticAsNvccLinksIt) {
  write("k.cu", "int main() { int count; return cudaGetDeviceCount(&count); }\n");
  must("nvcc -c k.cu; nvcc k.o; strip a.out; nvcc -shared -Xcompiler -fPIC k.cu -o libk.so");
  for (const char* subject : {"a.out", "libk.so", "-- nvcc k.o"}) {
    EXPECT_EQ(doctor(sformat("check --driver 470.57 {}", subject)).faults(), "cuda-driver-too-old")
        << subject;
    EXPECT_EQ(doctor(sformat("check --driver 600.1 {}", subject)).faults(), "") << subject;
  }
  const std::string release =
      must("nvcc --version | sed -n 's/.*release \\([0-9]*\\).*/CUDA \\1 /p' | tr -d '\\n'");
  EXPECT_THAT(doctor("check --driver 470.57 a.out")["cuda-driver-too-old"].message, HasSubstr(release));
}

TEST_F(CudaProgram, NoCodeRunsOnTheGpu) {
  write("k.cu", "__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); return 0; }\n");
  const std::string command = "nvcc k.cu -gencode arch=compute_80,code=sm_80";
  must(command);
  EXPECT_EQ(faults_for("--gpu sm_90"), "gpu-arch-mismatch");
  EXPECT_EQ(faults_for("--gpu sm_75"), "gpu-arch-mismatch");
  EXPECT_EQ(faults_for("--gpu sm_86"), "");
  must(must("hpl-doctor fix --gpu sm_90 -- " + command));
  EXPECT_EQ(faults_for("--gpu sm_90 --gpu sm_80"), "");
  must("nvcc k.cu -gencode arch=compute_80,code=compute_80");
  EXPECT_EQ(faults_for("--gpu sm_90 --driver 600"), "");
  EXPECT_EQ(faults_for("--gpu sm_90 --driver 470"), "cuda-driver-too-old gpu-arch-mismatch");
}

TEST_F(CudaProgram, TheToolkitDroppedTheGpu) {
  if (shell("nvcc --list-gpu-code | grep -q sm_70").status == 0)
    GTEST_SKIP() << "this toolkit still has sm_70";
  write_make_arch({{"HPL_OPTS", "-DCUDA"}, {"NVCCFLAGS", "-ccbin /usr/bin/g++"}});
  EXPECT_THAT(doctor("check Make.test --gpu sm_70")["gpu-arch-mismatch"].message, HasSubstr("dropped sm_70"));
  EXPECT_EQ(doctor("check Make.test --gpu sm_90").faults(), "");
}

}  // namespace
}  // namespace tests
