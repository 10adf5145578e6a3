// What `build` keeps, when it installs, and when it builds again.
#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::AllOf;

class Build : public Case {
 protected:
  Build() {
    plant_tree();
    write_make_arch();
  }

  /// The variables that a module would set for its own copy of OpenBLAS and its own name for an MPI.
  /// The copy is longer by a byte, so that it is not taken for the system's.
  std::string load_module() const {
    must(
        sformat("mkdir -p module/bin module/lib system; cd module/lib; cp -L {}/libopenblas.so.0 .; echo >> "
                "libopenblas.so.0;"
                "ln -s libopenblas.so.0 libopenblas.so; cd ..; ln -s $(command -v mpicc.mpich) bin/mpicc;"
                "ln -s $(command -v mpicc.openmpi) ../system/mpicc",
                system_libraries()));
    return sformat("PATH={0}/bin:$PATH LIBRARY_PATH={0}/lib LD_LIBRARY_PATH={0}/lib ", path("module"));
  }

  const std::string build = "hpl-doctor build --arch=test ";
  const std::string run = "hpl-doctor run --arch=test --here --memory 0.01% ";
};

TEST_F(Build, AProgramThatFailsItsSmokeRunIsNotInstalled) {
  must(build + "; cp bin/test/xhpl working");
  const std::string healthy = read("Make.test");
  const std::string listing = must("ls -A bin/test");
  write_make_arch({{"HPL_OPTS", "-DSPOIL_THE_RESULT"}});
  for (const std::string& command : {build, run}) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.output,
                AllOf(HasSubstr("nothing was installed"), HasSubstr("residual check FAILED")));
    EXPECT_EQ(read("bin/test/xhpl"), read("working"));
    EXPECT_EQ(must("ls -A bin/test"), listing);
  }
  write("Make.test", healthy);
  EXPECT_THAT(must(build), HasSubstr("up to date"));
}

TEST_F(Build, AProgramForAnotherProcessorIsNotInstalled) {
  // Only AMD's Bulldozer family had XOP, with which this rotation is compiled.
  write("include/rotate.h",
        "__attribute__((constructor)) static void rotate(void) {\n"
        "  volatile __attribute__((vector_size(16))) int v = {1};\n"
        "  v = __builtin_ia32_vprotdi(v, 3);\n}\n");
  if (shell("test $(uname -m) = x86_64; ! grep -qw xop /proc/cpuinfo").status != 0)
    GTEST_SKIP() << "this test needs an x86-64 processor without XOP";
  must(build + "; cp bin/test/xhpl working");
  write_make_arch({{"HPL_OPTS", "-march=bdver2 -include $(INCdir)/rotate.h"}});
  EXPECT_EQ(doctor("build --arch=test")["wrong-processor"].file, "Make.test");
  // With the wrong processor named, only the smoke run can find the fault.
  environment.unset("OPENBLAS_CORETYPE");
  const Diagnosis smoke_run = doctor("build --arch=test --cpu bdver2");
  EXPECT_THAT(smoke_run.text, HasSubstr("in the smoke run"));
  EXPECT_THAT(smoke_run["wrong-processor"].file, HasSubstr("xhpl.log"));
  EXPECT_THAT(read("bin/test/.hpl-doctor/smoke-run/xhpl.log"), HasSubstr("Illegal instruction"));
  EXPECT_EQ(read("bin/test/xhpl"), read("working"));
}

TEST_F(Build, EveryOriginalByteSurvivesInitBuildAndRun) {
  write("bin/new/xhpl", "a vendor's binary");
  write("bin/new/xhpl.orig", "an older one");
  write("bin/new/HPL.dat", "tuned");
  write("outside/libhpl.a", "placed by hand");
  write("src/blas/new/HPL_solve.o", "an object of the user's own make");
  must("mkdir lib; ln -s ../outside lib/new; chmod +x bin/new/xhpl");
  const std::string snapshot = "find . -type l -printf '%l %p\\n' -o -type f -exec cksum {} +";
  Strings originals = split(must(snapshot), '\n');
  const auto expect_originals = [&](const std::string& command) {
    std::string printed = must(command);
    EXPECT_THAT(split(must(snapshot), '\n'), testing::IsSupersetOf(originals)) << command;
    return printed;
  };

  expect_originals("hpl-doctor init --arch=new --mpi mpich");
  // A fork's makefile that writes beside its sources.
  write("src/blas/version.h", "the user's version");
  write("makes/Make.blas",
        replace_all(read("makes/Make.blas"), "\t$(TOUCH)", "\techo 2 > ../version.h\n\t$(TOUCH)"));

  originals = split(must(snapshot), '\n');
  for (std::string& line : originals) line += line.ends_with("/xhpl") ? ".orig.1" : "";
  EXPECT_THAT(expect_originals("hpl-doctor run --arch=new --here --memory 0.01%"),
              HasSubstr("kept as bin/new/xhpl.orig.1"));
  EXPECT_THAT(expect_originals("hpl-doctor build --arch=new HPL_OPTS=-g"),
              AllOf(HasSubstr("built bin/new/xhpl"), Not(HasSubstr("kept"))));
  // A vendor's binary that is older than our build, as `cp -p` leaves it, is no more ours for that.
  must("echo another > bin/new/xhpl; touch -d 2001-01-01 bin/new/xhpl");
  EXPECT_THAT(expect_originals("hpl-doctor build --arch=new HPL_OPTS=-g"),
              HasSubstr("kept as bin/new/xhpl.orig.2"));
  EXPECT_EQ(read("bin/new/xhpl.orig.2"), "another\n");

  write("hpl-doctor-new/build.log", "the user's");
  EXPECT_THAT(shell("hpl-doctor build --arch=new --build-dir .").errors, HasSubstr("did not make"));
  EXPECT_EQ(read("hpl-doctor-new/build.log"), "the user's");
}

TEST_F(Build, ALostModuleDoesNotMoveTheStack) {
  const std::string with_module = load_module();
  environment.set("PATH", path("system") + ":" + environment.get("PATH"));
  write_make_arch({{"CC", "mpicc"}});
  must(with_module + build + "; cp bin/test/xhpl working");
  const auto expect_stop = [&](const std::string& command, const std::string& roles) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.output, AllOf(HasSubstr("another " + roles + " than"),
                                      HasSubstr("was OpenBLAS in " + path("module/lib"))));
    EXPECT_EQ(read("bin/test/xhpl"), read("working"));
  };
  expect_stop(run, "BLAS and MPI");
  // An edit that has nothing to do with the stack asks for no move, and nor does a choice of MPI alone.
  write_make_arch({{"CC", "mpicc"}, {"HPL_OPTS", "-g"}});
  expect_stop(build, "BLAS and MPI");
  expect_stop(build + "--mpi openmpi", "BLAS");

  EXPECT_THAT(must(build + "--accept-stack-change"),
              AllOf(HasSubstr("is now Open MPI"), HasSubstr("built bin")));
  EXPECT_THAT(must(run), HasSubstr("up to date"));
  write_make_arch({{"CC", "mpicc.mpich"}, {"LAlib", path("module/lib/libopenblas.so")}});
  EXPECT_THAT(must(build),
              AllOf(HasSubstr("is now MPICH"), HasSubstr("is now OpenBLAS in " + path("module/lib"))));
}

TEST_F(Build, AnOptionMovesTheStackAndLeavingItOutDoesNot) {
  load_module();
  write_make_arch({{"LAlib", ""}});
  must(build + "--no-run");
  EXPECT_THAT(must(build + "--no-run --blas module"), HasSubstr("is now OpenBLAS in " + path("module/lib")));
  EXPECT_THAT(shell(build + "--no-run").output, HasSubstr("another BLAS than"));
}

TEST_F(Build, TheFolderOfTheFirstReleaseGoesOnWorking) {
  must(build + "--no-run --build-dir work");
  // That release left the same objects, but no mark and no record.
  must(
      "rm bin/test/.hpl-doctor-record work/hpl-doctor-test/.made-by-hpl-doctor; echo 'int added;' >> "
      "src/blas/HPL_solve.c");
  EXPECT_THAT(must(build + "--build-dir work"), HasSubstr("smoke run PASSED"));
  EXPECT_EQ(must("ls bin/test"), "xhpl\nxhpl.orig\n");
}

TEST_F(Build, EveryFileThatTheCompilerReadsIsAnInput) {
  const Strings inputs{"site #1/forced.h", "site #1/nested.h", "tables/table.inc", "src/blas/local.inc"};
  for (const std::string& input : inputs) write(input, "\n");
  must(R"(printf '#include "nested.h"\n#include "../../tables/table.inc"\n#include "local.inc"\n')"
       " >> src/blas/HPL_solve.c");
  write_make_arch({{"HPL_OPTS", R"(-include '$(TOPdir)/site \#1/forced.h' '-I$(TOPdir)/site \#1')"}});
  must(build + "--no-run");
  for (const std::string& input : inputs) {
    EXPECT_THAT(must(build + "--no-run"), HasSubstr("up to date")) << input;
    write(input, "/* changed */\n");
    EXPECT_THAT(must(build + "--no-run"), HasSubstr("built bin/test/xhpl")) << input;
  }
}

}  // namespace
}  // namespace tests
