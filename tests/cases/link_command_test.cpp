// Faults in a link command. Each is shown to be real by running the command.
#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::ElementsAre;

class LinkCommand : public Case {
 protected:
  LinkCommand() { object("main.o", "int f(void); int main(void) { return f(); }"); }

  void magma() const {
    object("test.o", "int magma_dgetrf(void); int main(void) { return magma_dgetrf(); }");
    archive("libmagma.a", {"int magmablas_dswap(void); void dlamch_(char*); int magma_dgetrf(void) { "
                           "dlamch_(\"E\"); return magmablas_dswap(); }",
                           "int magma_queue(void) { return 0; }"});
    archive("libmagmablas.a",
            {"int magma_queue(void); int cublasGetProperty(int, int*); int magmablas_dswap(void) { int v; "
             "return cublasGetProperty(0, &v) + magma_queue(); }"});
  }
};

TEST_F(LinkCommand, PgisSymbolOfAModuleNamedCublas) {
  NEEDS("nvcc");
  object("test.o", "void cublas_(void); int main(void) { cublas_(); return 0; }");
  object("cublas.o", "void cublas_(void) {}");
  const std::string command = "gfortran test.o " + cuda_libraries() + " -lcublas";
  const Reported finding = expect_broken(command, "missing-object")["missing-object"];
  EXPECT_THAT(finding.symbols, ElementsAre("cublas_"));
  EXPECT_THAT(finding.files, ElementsAre("cublas.o"));
  expect_mended(command);
  must("rm cublas.o");
  EXPECT_THAT(expect_broken(command, "missing-object")["missing-object"].message,
              HasSubstr("Fortran module"));
}

TEST_F(LinkCommand, GfortransSymbolsOfAModuleNamedCublas) {
  write("cublas.f90", "module cublas\ncontains\n  subroutine start()\n  end subroutine\nend module\n");
  write("p.f90", "program p\n  use cublas\n  call start()\nend program\n");
  must("gfortran -c cublas.f90");
  EXPECT_THAT(expect_broken("gfortran p.f90", "missing-object")["missing-object"].symbols,
              ElementsAre("__cublas_MOD_start"));
  EXPECT_EQ(expect_mended("gfortran p.f90"), "gfortran cublas.o p.f90");
  must("rm cublas.o");
  EXPECT_EQ(expect_mended("gfortran p.f90"), "gfortran cublas.f90 p.f90");
}

TEST_F(LinkCommand, ObjectsBesideTheBuildThatAreNotMeant) {
  object("other.o", "int f(void) { return 0; } int main(void) { return 0; }");
  expect_broken("gcc main.o", "missing-library");
  archive("libf.a", {"int f(void) { return 0; }"});
  object("spare.o", "int f(void) { return 1; }");
  expect_healthy("gcc main.o -L. -lf");
}

TEST_F(LinkCommand, MagmaComesBeforeTheObjects) {
  NEEDS("nvcc");
  magma();
  const std::string line = "-L. " + cuda_libraries() + " -lcublas -lmagma -lmagmablas -llapack -lblas test.o";
  expect_broken("gcc -Wl,--as-needed " + line, "link-order");
  EXPECT_THAT(expect_mended("gcc -Wl,--as-needed " + line),
              HasSubstr("test.o -Wl,--start-group -lmagma -lmagmablas -Wl,--end-group -lcublas -llapack"));
  expect_healthy("nvcc " + line);
}

TEST_F(LinkCommand, OrderMattersOnlyToSomeLinkersAndLibraries) {
  archive("libf.a", {"int f(void) { return 0; }"});
  library("libg.so", "int f(void) { return 0; }");
  expect_broken("gcc -L. -lf main.o", "link-order");
  EXPECT_EQ(expect_mended("gcc -L. -lf main.o"), "gcc -L. main.o -lf");
  expect_healthy("gcc -fuse-ld=lld -L. -lf main.o");
  expect_healthy("gcc -Wl,--no-as-needed -L. -Wl,-rpath,'$ORIGIN' -lg main.o");
  expect_healthy("clang -L. -Wl,-rpath,'$ORIGIN' -lg main.o");
}

TEST_F(LinkCommand, AnEmptyGroupInsideAnother) {
  archive("libf.a", {"int f(void) { return 0; }"});
  expect_healthy("gcc -L. '-Wl,-(,-(,-)' -lf main.o '-Wl,-)'");
  // Here it comes before any input.
  const std::string bare = "ld -L. -e main '-(' '-(' '-)' -lf main.o '-)'";
  must(bare);
  EXPECT_EQ(faults_of(bare), "");
}

TEST_F(LinkCommand, NvccLinksMklsDstevr) {
  NEEDS("nvcc");
  write(
      "t.cu",
      "extern \"C\" void dstevr(...);\nint main(int count, char**) { if (count > 1) dstevr(); return 0; }\n");
  must("nvcc -c t.cu");
  const std::string mkl = install_named_by("TEST_MKL");
  if (mkl.empty()) GTEST_SKIP() << "TEST_MKL does not name an MKL";
  environment.set("MKLROOT", mkl);
  EXPECT_THAT(expect_broken("nvcc t.o", "missing-library")["missing-library"].fix,
              HasSubstr("-lmkl_intel_lp64 -lmkl_gnu_thread -lmkl_core"));
  expect_mended("nvcc t.o");
  expect_broken("nvcc t.o -mkl", "flag-unsupported");
  EXPECT_THAT(expect_mended("nvcc t.o -mkl"),
              testing::AllOf(HasSubstr("-lmkl_core"), Not(HasSubstr(" -mkl"))));
}

TEST_F(LinkCommand, WithNoProviderThePackageIsNamed) {
  object("t.o", "void dstevr(void), magma_init(void); int main(void) { dstevr(); magma_init(); return 0; }");
  const Diagnosis diagnosis = expect_broken("gcc t.o", "missing-library missing-library");
  EXPECT_THAT(diagnosis.text,
              testing::AllOf(HasSubstr("apt-get install libmkl-dev"), HasSubstr("libmagma-dev")));
}

TEST_F(LinkCommand, StaticMklInTheWrongOrder) {
  const std::string mkl = install_named_by("TEST_MKL");
  if (mkl.empty()) GTEST_SKIP() << "TEST_MKL does not name an MKL";
  object("t.o",
         "double ddot_(int*, double*, int*, double*, int*); int main(void) { int n = 1; double x = 2; return "
         "ddot_(&n, &x, &n, &x, &n) != 4; }");
  const std::string command =
      sformat("gcc t.o {0}/lib/libmkl_core.a {0}/lib/libmkl_sequential.a {0}/lib/libmkl_intel_lp64.a", mkl);
  expect_broken(command, "link-order");
  expect_mended(command);
}

TEST_F(LinkCommand, StaticMklNeedsAGroup) {
  const std::string mkl = install_named_by("TEST_MKL");
  if (mkl.empty()) GTEST_SKIP() << "TEST_MKL does not name an MKL";
  object("t.o",
         "int main(void) { int n = 1, pivot, info; double a = 2, b = 4; "
         "dgesv_(&n, &n, &a, &n, &pivot, &b, &n, &info); return b != 2; }");
  const std::string command = sformat(
      "gcc t.o {0}/lib/libmkl_intel_lp64.a {0}/lib/libmkl_sequential.a {0}/lib/libmkl_core.a -lm", mkl);
  EXPECT_THAT(expect_broken(command, "link-order")["link-order"].fix, HasSubstr("--start-group"));
  expect_mended(command);
}

TEST_F(LinkCommand, AFortranWrapperHasNoCompiler) {
  write("t.c",
        "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return "
        "MPI_Finalize(); }");
  must("mpicc.openmpi -c t.c");
  environment.set("OMPI_FC", "absent-fortran");
  // MPICH's wrapper works, but these objects are not for it.
  EXPECT_THAT(expect_broken("mpifort.openmpi t.o", "tool-missing").text, Not(HasSubstr("mpich")));
}

TEST_F(LinkCommand, TheLinkerPairsLibrariesOfTwoInstalls) {
  plant_twins();
  environment.set("LD_LIBRARY_PATH", path("old"));
  object("t.o", "int twin_p(void); int main(void) { return twin_p(); }");
  for (const char* removal : {"true", "rm old/libucp.*"}) {
    must(removal);
    EXPECT_EQ(expect_broken("gcc t.o -Lnew -lucp", "version-skew")["version-skew"].stage, "link") << removal;
    expect_mended("gcc t.o -Lnew -lucp");
  }
}

TEST_F(LinkCommand, AStaticLibraryNeedsTheFortranRuntime) {
  write("f.f90", "integer(4) function f() bind(c)\n  print *, 1\n  f = 0\nend function\n");
  must("gfortran -c f.f90; ar rc libf.a f.o; rm f.o f.f90");
  EXPECT_THAT(expect_broken("gcc main.o -L. -lf", "missing-library")["missing-library"].message,
              HasSubstr("Fortran runtime"));
  expect_mended("gcc main.o -L. -lf");
  EXPECT_EQ(expect_mended("gcc main.o -L."), "gcc main.o -L. -lf -lgfortran");
  expect_healthy("gfortran main.o -L. -lf");
}

TEST_F(LinkCommand, ALibraryIsOnlyAnothersDependency) {
  library("lib/libf.so", "int f(void) { return 0; }");
  library("lib/libg.so", "int f(void); int g(void) { return f(); }", "-Llib -lf -Wl,-rpath,'$ORIGIN'");
  const std::string command = "gcc main.o -Llib -Wl,--no-as-needed -lg -Wl,-rpath," + path("lib");
  expect_broken(command, "missing-library");
  EXPECT_THAT(expect_mended(command), testing::EndsWith("-lf"));
}

TEST_F(LinkCommand, ReferencesThatNeverReachTheOutputAreQuiet) {
  object("dead.o", "int absent(void); int unused(void) { return absent(); } int f(void) { return 0; }",
         "-ffunction-sections");
  expect_healthy("gcc main.o dead.o -Wl,--gc-sections");
  object("weak.o", "__attribute__((weak)) int absent(void); int f(void) { return absent ? absent() : 0; }");
  expect_healthy("gcc main.o weak.o");
}

TEST_F(LinkCommand, ALibraryInAFolderThatIsNotSearched) {
  library("opt/lib/libf.so", "int f(void) { return 0; }");
  must("mv opt \"it's $ here\"");
  expect_broken("gcc main.o -lf", "library-not-found");
  const std::string mended = expect_mended("gcc main.o -lf", "--search it*");
  EXPECT_THAT(mended, HasSubstr("-rpath"));
  expect_healthy(replace_all(mended, "-lf", "-l:libf.so"));
  environment.set("LIBRARY_PATH", path("it's $ here/lib"));
  environment.set("LD_LIBRARY_PATH", path("it's $ here/lib"));
  expect_healthy("gcc main.o -lf");
}

TEST_F(LinkCommand, LibcudaIsLinkedFromTheStubsAndNotLoadedFromThem) {
  NEEDS("nvcc");
  if (shell("ldconfig -p | grep -q libcuda.so").status == 0) GTEST_SKIP() << "a GPU driver is installed";
  object("t.o", "int cuInit(int); int main(void) { return cuInit(0); }");
  expect_broken("gcc t.o -lcuda", "library-not-found");
  const std::string mended = must("hpl-doctor fix -- gcc t.o -lcuda");
  EXPECT_THAT(mended, testing::AllOf(HasSubstr("stubs -lcuda"), Not(HasSubstr("rpath"))));
  must(mended);
  const Diagnosis program = doctor("check a.out");
  EXPECT_EQ(program.status, 0);
  EXPECT_EQ(program["missing-at-load"].severity, "note");
}

TEST_F(LinkCommand, CxxAndCDisagreeOnAName) {
  write("t.cpp", "int f(); int main() { return f(); }");
  object("f.o", "int f(void) { return 0; }");
  EXPECT_THAT(expect_broken("g++ t.cpp f.o", "symbol-mangling")["symbol-mangling"].text, HasSubstr("extern"));
  write("f.cpp", "int f() { return 0; }");
  expect_broken("g++ main.o f.cpp", "symbol-mangling");
  expect_healthy("g++ t.cpp f.cpp");
}

TEST_F(LinkCommand, TwoStrongDefinitions) {
  object("a.o", "int f(void) { return 0; }");
  object("b.o", "int f(void) { return 0; }");
  object("weak.o", "__attribute__((weak)) int f(void) { return 1; }");
  EXPECT_THAT(expect_broken("gcc main.o a.o b.o", "duplicate-symbol")["duplicate-symbol"].symbols,
              ElementsAre("f"));
  expect_healthy("gcc main.o a.o weak.o");
  must("ar rc libb.a b.o");
  expect_healthy("gcc main.o a.o libb.a");
}

TEST_F(LinkCommand, AnObjectNeedsAFixedAddress) {
  archive("libf.a", {"int table[9]; int* volatile p; int f(void) { p = table; return *p; }"}, "-fno-pic");
  expect_broken("gcc main.o libf.a", "not-pic");
  EXPECT_THAT(expect_mended("gcc main.o libf.a"), HasSubstr("-no-pie"));
  EXPECT_NE(shell("gcc -shared main.o libf.a").status, 0);
  EXPECT_EQ(doctor("check -- gcc -shared main.o libf.a")["not-pic"].fix, "");
  object("plain.o", "int f(void) { return 0; }", "-fno-pic");
  expect_healthy("gcc main.o plain.o");
}

TEST_F(LinkCommand, RelocatableDeviceCodeIsNeverDeviceLinked) {
  NEEDS("nvcc");
  write("k.cu", "__global__ void kernel() {}\nextern \"C\" int f() { return 0; }\n");
  must("nvcc -dc k.cu -o rdc.o; nvcc -c k.cu -o whole.o");
  expect_broken("g++ main.o rdc.o " + cuda_libraries() + " -lcudart", "missing-device-link");
  expect_healthy("nvcc main.o rdc.o");
  expect_healthy("g++ main.o whole.o " + cuda_libraries() + " -lcudart");
  expect_broken("gcc main.o whole.o", "missing-library missing-library");
  expect_mended("gcc main.o whole.o");
}

TEST_F(LinkCommand, HostFlagsGoToNvcc) {
  NEEDS("nvcc");
  object("f.o", "int f(void) { return 0; }");
  const std::string command = "nvcc main.o f.o -fopenmp -Wl,-z,now -arch=sm_12";
  expect_broken(command, "flag-unsupported flag-unsupported flag-unsupported");
  expect_mended(command);
  expect_healthy("nvcc main.o f.o -Xcompiler -fopenmp");
  expect_healthy("gcc main.o f.o -fopenmp -Wl,-z,now");
}

TEST_F(LinkCommand, TheFolderHoldsTheOtherWordSize) {
  library("cuda/lib/libf.so", "int f(void) { return 0; }", "-m32 -nostdlib");
  library("cuda/lib64/libf.so", "int f(void) { return 0; }");
  expect_broken("gcc main.o -Lcuda/lib -lf", "wrong-elf-class");
  EXPECT_THAT(expect_mended("gcc main.o -Lcuda/lib -lf"), HasSubstr("cuda/lib64"));
  expect_healthy("gcc main.o -Lcuda/lib -Lcuda/lib64 -lf -Wl,-rpath," + path("cuda/lib64"));
}

TEST_F(LinkCommand, TheFolderHoldsAnotherProcessors) {
  NEEDS("powerpc64le-linux-gnu-gcc");
  write("f.c", "int f(void) { return 0; }");
  must("mkdir power; powerpc64le-linux-gnu-gcc -c f.c; ar rc power/libf.a f.o; rm f.c f.o");
  archive("native/libf.a", {"int f(void) { return 0; }"});
  expect_broken("gcc main.o -Lpower -lf", "wrong-machine");
  expect_mended("gcc main.o -Lpower -lf", "--search native");
  expect_healthy("gcc main.o -Lpower -Lnative -lf");
  expect_healthy("gcc main.o -Lnative -Lpower -lf");
}

TEST_F(LinkCommand, DamagedFiles) {
  library("good/libf.so", "int f(void) { return 0; }");
  archive("good/libwhole.a", {"int f(void) { return 0; }"});
  must(
      "head -c 2000 good/libf.so > libcut.so; head -c 200 good/libwhole.a > libshort.a; echo '<html>' > "
      "libpage.so; ln -s gone libdangling.so;"
      "ar rcS libbare.a good/*.member; : > libempty.so");
  for (const char* name : {"cut", "short", "page", "dangling", "bare", "empty"})
    expect_broken(sformat("gcc main.o -L. -l{}", name), "damaged-file");
  expect_healthy("gcc main.o -L. -lbare -fuse-ld=lld");
  write("libscript.so", "INPUT(good/libwhole.a)");
  expect_healthy("gcc main.o -L. -lscript");
}

TEST_F(LinkCommand, AnAbsoluteLinkLeadsOutOfTheSysroot) {
  NEEDS("powerpc64le-linux-gnu-gcc");
  const std::string cc = "powerpc64le-linux-gnu-gcc --sysroot=" + path("root");
  write("f.c", "int f(void) { return 0; }");
  must(
      "mkdir -p root/opt/real root/opt/links; cp -a /usr/powerpc64le-linux-gnu/lib "
      "/usr/powerpc64le-linux-gnu/lib64 root/; rm root/lib/*.[ao] root/lib/*.so;" +
      cc + " -c -x c main.o.source -o power.o;" + cc +
      " -c f.c; ar rc root/opt/real/libf.a f.o; rm f.[co]; ln -s /opt/real/libf.a root/opt/links/libf.a; ln "
      "-s ../real/libf.a root/opt/links/libr.a");
  const std::string command = cc + " power.o -Lroot/opt/links -lf";
  EXPECT_NE(shell(command).status, 0);
  EXPECT_EQ(faults_of(command), "sysroot-escape");
  must(must("hpl-doctor fix -- " + command));
  for (const char* libraries : {" power.o -Lroot/opt/links -lr", " power.o -L=/opt/real -lf"}) {
    must(cc + libraries);
    EXPECT_EQ(faults_of(cc + libraries), "");
  }
}

TEST_F(LinkCommand, ADriverThatIsNotHereGivesAPartialResult) {
  object("f.o", "void pgf90_init(void); int f(void) { pgf90_init(); return 0; }");
  const Diagnosis diagnosis = doctor("check -- absent-pgf90 main.o f.o");
  EXPECT_EQ(diagnosis.status, 2);
  EXPECT_THAT(diagnosis.text, HasSubstr("\"partial\": true"));
  EXPECT_EQ(faults_of("absent-pgf90 main.o f.o -labsent"), "library-not-found");
}

TEST_F(LinkCommand, AnInputOrTheOutputsFolderIsNotThere) {
  object("f.o", "int f(void) { return 0; }");
  expect_broken("gcc main.o absent.o", "path-missing");
  expect_broken("gcc main.o f.o -o absent/program", "path-missing");
}

TEST_F(LinkCommand, AVersionScriptOnAProgramIsNotCalledClean) {
  library("libf.so", "int g(void); int f(void) { return g(); }");
  object("g.o", "int g(void) { return 0; }");
  write("hide.map", "{ local: *; };");
  const std::string command = "gcc main.o g.o -L. -lf -Wl,-rpath,'$ORIGIN',--version-script=hide.map";
  EXPECT_NE(shell(command + "; ./a.out").status, 0);
  EXPECT_EQ(doctor("check -- " + command).status, 2);
}

TEST_F(LinkCommand, CheckLeavesNoFileBehind) {
  write("m.f90", "module m\nend module\nprogram p\n  use m\nend program\n");
  must("mkdir tmp");
  environment.set("TMPDIR", path("tmp"));
  const std::string before = must("find . | sort");
  EXPECT_EQ(faults_of("gfortran m.f90 -MD -o program"), "");
  EXPECT_EQ(must("find . | sort"), before);
}

TEST_F(LinkCommand, AnOrdinaryMakefile) {
  write("t.c", "int f(void); int main(void) { return f(); }");
  write("f.c", "double cbrt(double); volatile double x; int f(void) { return (int)cbrt(x); }");
  const auto makefile = [&](const char* flags, const char* libraries) {
    write("Makefile", sformat("LDFLAGS = {}\nLIBS = {}\nall: app\napp: t.o libf.a\n\t$(CC) $(LDFLAGS) -o $@ "
                              "t.o $(LIBS)\nlibf.a: f.o\n\tar rc $@ $^\n",
                              flags, libraries));
  };
  makefile("-L. -lf", "");
  const Diagnosis diagnosis = doctor("check Makefile --target app");
  EXPECT_EQ(diagnosis.faults(), "link-order missing-library");
  EXPECT_EQ(diagnosis["link-order"].line, 1);
  EXPECT_EQ(diagnosis["missing-library"].line, 2);
  EXPECT_FALSE(has("t.o"));
  EXPECT_NE(shell("make app").status, 0);
  makefile("-L.", "-lf -lm");
  must("make app; ./app");
  EXPECT_EQ(doctor("check Makefile").status, 0);
}

TEST_F(LinkCommand, OfManySourcesTheFirstThatDoesNotCompileIsNamed) {
  write("app.c", "int main(void) { return 0; }");
  for (const char* name : {"a", "b", "c", "d"}) write(sformat("{}.c", name), sformat("int {};", name));
  write("Makefile", "app: app.o a.o b.o c.o d.o\n");
  const Strings checks{"check Makefile", "check -- gcc app.c a.c b.c c.c d.c"};
  for (const std::string& check : checks) EXPECT_EQ(doctor(check).status, 0) << check;
  write("b.c", "#include <complex.h>\n#include <stdio.h>\nslow to fail");
  write("c.c", "quick to fail");
  for (const std::string& check : checks) {
    EXPECT_THAT(must("! hpl-doctor " + check + " 2>&1"), HasSubstr("b.c does not compile"));
  }
}

}  // namespace
}  // namespace tests
