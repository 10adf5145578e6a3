// Faults in a Make.<arch>, in a tree of netlib's layout. Each is shown to be real with plain make.
#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::UnorderedElementsAre;

class MakeArch : public Case {
 protected:
  MakeArch() { plant_tree(); }

  Diagnosis mended(const Settings& changes, const std::string& faults,
                   const std::string& launcher = "mpirun.mpich") const {
    write_make_arch(changes);
    return expect_file_mended(faults, launcher);
  }
};

class GpuShim : public Case {
 protected:
  GpuShim() { plant_tree(true); }

  void let_the_shim_open_openblas() const {
    must(
        R"(sed -i 's/libmkl_intel_lp64.so/libopenblas.so.0/; s/"dgemm"/"dgemm_"/; s/"dtrsm"/"dtrsm_"/' src/cuda/cuda_dgemm.c)");
  }
  const std::string shim = "-L$(TOPdir)/src/cuda -Wl,-rpath,$(TOPdir)/src/cuda -ldgemm";
};

TEST_F(GpuShim, SevenRoutinesHaveNoHostBlas) {
  let_the_shim_open_openblas();
  must("mkdir -p openblas/lib; ln -s " + system_libraries() + "/libopenblas.so openblas/lib/");
  write_make_arch({{"LAdir", path("openblas")}, {"LAlib", shim + " -L$(LAdir)/lib"}});
  const Reported finding = expect_file_mended("missing-library")["missing-library"];
  EXPECT_THAT(finding.symbols,
              UnorderedElementsAre("idamax_", "dgemv_", "dcopy_", "daxpy_", "dscal_", "dtrsv_", "dger_"));
  EXPECT_THAT(split(read("Make.test"), '\n').at(static_cast<std::size_t>(finding.line - 1)),
              testing::MatchesRegex("LAlib .*-ldgemm .* -lopenblas"));
  EXPECT_THAT(make_and_run(), HasSubstr("went through the shim"));
}

TEST_F(GpuShim, OpensMklOnAMachineWithOnlyOpenBlas) {
  write_make_arch({{"LAlib", shim + " -lopenblas"}});
  const Diagnosis diagnosis = doctor("check Make.test");
  EXPECT_EQ(diagnosis.faults(), "dlopen-missing");
  EXPECT_THAT(diagnosis["dlopen-missing"].text,
              testing::AllOf(HasSubstr("libopenblas.so.0"), HasSubstr(R"(\"dgemm\" to \"dgemm_\")")));
  EXPECT_THAT(make_and_run(), HasSubstr("libmkl_intel_lp64.so: cannot open"));
  EXPECT_EQ(doctor("check bin/test/xhpl").faults(), "dlopen-missing");

  // The popular wrong fix only moves the failure.
  must("ln -s " + system_libraries() + "/libopenblas.so.0 src/cuda/libmkl_intel_lp64.so");
  environment.set("LD_LIBRARY_PATH", path("src/cuda"));
  EXPECT_THAT(make_and_run(), HasSubstr("undefined symbol: dtrsm"));
  EXPECT_THAT(doctor("check bin/test/xhpl")["dlopen-missing"].message, HasSubstr("does not define"));
  environment.unset("LD_LIBRARY_PATH");

  const std::string source = read("src/cuda/cuda_dgemm.c");
  const Diagnosis built = doctor("build --arch=test");
  EXPECT_EQ(built.status, 0) << built.text;
  EXPECT_THAT(must("mpirun.mpich -n 2 bin/test/xhpl"),
              testing::AllOf(HasSubstr("went through the shim"), HasSubstr("PASSED")));
  EXPECT_EQ(read("src/cuda/cuda_dgemm.c"), source);
  EXPECT_EQ(doctor("check bin/test/xhpl").faults(), "");
}

TEST_F(GpuShim, AHostBlasInFrontPassesWithoutTheGpu) {
  let_the_shim_open_openblas();
  write_make_arch({{"LAlib", "-lopenblas " + shim}});
  EXPECT_EQ(doctor("check Make.test").faults(), "gpu-bypassed");
  EXPECT_THAT(make_and_run(), testing::AllOf(HasSubstr("PASSED"), Not(HasSubstr("shim"))));
  EXPECT_EQ(doctor("fix Make.test").status, 0);
  EXPECT_THAT(make_and_run(), HasSubstr("went through the shim"));
}

TEST_F(GpuShim, CblasCallsPassWithoutTheGpu) {
  let_the_shim_open_openblas();
  write_make_arch({{"LAlib", shim + " -lopenblas"}, {"HPL_OPTS", "-DHPL_CALL_CBLAS"}});
  EXPECT_EQ(doctor("check Make.test").faults(), "gpu-bypassed");
  EXPECT_THAT(make_and_run(), testing::AllOf(HasSubstr("PASSED"), Not(HasSubstr("shim"))));
  EXPECT_EQ(doctor("fix Make.test").status, 0);
  EXPECT_THAT(make_and_run(), HasSubstr("went through the shim"));
}

TEST_F(GpuShim, QuietWhenItComesFirstOrIsNotLinked) {
  let_the_shim_open_openblas();
  expect_file_healthy({{"LAlib", shim + " -lopenblas"}});
  expect_file_healthy({});
}

TEST_F(GpuShim, SevenStackedFaultsAreNamedInOnePass) {
  write_make_arch({{"TOPdir", "/nfs/hpl"},
                   {"CC", "/usr/local/absent/mpicc"},
                   {"LINKER", "gfortran"},
                   {"HPL_OPTS", "-DOLD_MPI_CALLS"},
                   {"MPdir", "/nfs/mpich2"},
                   {"MPlib", "$(MPdir)/lib/libmpi.a"},
                   {"LAlib", "-lopenblas -L$(TOPdir)/src/cuda -Wl,--no-as-needed -ldgemm"}});
  EXPECT_EQ(doctor("check Make.test --mpi openmpi").faults(),
            "dlopen-missing gpu-bypassed not-on-loader-path path-missing removed-mpi-api tool-missing "
            "topdir-wrong");
  const Diagnosis built = doctor("build --arch=test --mpi openmpi");
  EXPECT_THAT(built.text, HasSubstr("\"gpu_tested\""));
  EXPECT_THAT(must("mpirun.openmpi -n 2 bin/test/xhpl"),
              testing::AllOf(HasSubstr("went through the shim"), HasSubstr("PASSED")));
}

TEST_F(MakeArch, LinkerIsG77) {
  EXPECT_THAT(mended({{"LINKER", "g77"}}, "tool-missing")["tool-missing"].message, HasSubstr("g77"));
}

TEST_F(MakeArch, WrapperHasNoCompiler) {
  environment.set("MPICH_FC", "absent-fortran");
  mended({{"LINKER", "mpif90.mpich"}}, "tool-missing");
}

TEST_F(MakeArch, ToolsThatExistAreQuiet) {
  expect_file_healthy({{"CC", "env MPICH_CC=gcc mpicc.mpich -g"}, {"RANLIB", "ranlib"}});
  expect_file_healthy({{"LINKER", "gfortran"}, {"MPlib", "-lmpich"}});
}

TEST_F(MakeArch, AnIntelWrapperIsNotSwappedUnasked) {
  if (has_program("mpiicc")) GTEST_SKIP() << "mpiicc is installed";
  write_make_arch({{"CC", "mpiicc"}});
  EXPECT_THAT(doctor("fix Make.test")["tool-missing"].text, HasSubstr("--mpi"));
  EXPECT_THAT(read("Make.test"), HasSubstr("= mpiicc\n"));
}

TEST_F(MakeArch, TopdirIsElsewhere) { mended({{"TOPdir", "$(HOME)/absent/hpl"}}, "topdir-wrong"); }
TEST_F(MakeArch, TopdirIsAskedOfTheShellInEachFolder) {
  mended({{"TOPdir", "$(shell pwd)"}}, "topdir-wrong");
}

TEST_F(MakeArch, TopdirMayBeRelativeOrALink) {
  expect_file_healthy({{"TOPdir", "../../.."}});
  must("ln -s . alias");
  expect_file_healthy({{"TOPdir", path("alias")}});
  expect_file_healthy({{"TOPdir", "$(shell cd $(dir $(realpath $(lastword $(MAKEFILE_LIST)))) && pwd)"}});
}

TEST_F(MakeArch, HplsLibraryIsInAFolderThatIsNotThere) {
  mended({{"HPLlib", "/absent/lib/libhpl.a"}}, "path-missing");
}

TEST_F(MakeArch, MpiIsAtAPathThatIsNotThere) {
  mended({{"CC", "gcc"},
          {"MPdir", "/absent/mpich"},
          {"MPinc", "-I$(MPdir)/include"},
          {"MPlib", "$(MPdir)/lib/libmpich.a"}},
         "path-missing");
  EXPECT_THAT(read("Make.test"), testing::AllOf(HasSubstr("-lmpich"), HasSubstr("= gcc\n")));
}

TEST_F(MakeArch, AWrongFolderIsMendedInItsVariable) {
  mended({{"LAdir", "/absent"}, {"LAlib", "$(LAdir)/libopenblas.so"}}, "path-missing");
  EXPECT_THAT(read("Make.test"), HasSubstr("= $(LAdir)/libopenblas.so\n"));
}

TEST_F(MakeArch, FoldersThatNothingNeedsAreQuiet) {
  expect_file_healthy({{"MPinc", "-I/absent/include"}});
  expect_file_healthy({{"LAlib", "-L$(UNSET_ROOT)/absent -lopenblas"}});
}

TEST_F(MakeArch, AnUnsetVariableIsAForgottenModule) {
  write_make_arch({{"LAlib", "-L$(MKLROOT)/lib/intel64 -lmkl_intel_lp64 -lmkl_sequential -lmkl_core"}});
  const std::string before = read("Make.test");
  const Diagnosis diagnosis = doctor("fix Make.test");
  EXPECT_EQ(diagnosis.faults(), "path-missing");
  EXPECT_THAT(diagnosis["path-missing"].text,
              testing::AllOf(HasSubstr("MKLROOT is not set"), HasSubstr("module load"), HasSubstr("--blas")));
  EXPECT_EQ(read("Make.test"), before);
  EXPECT_EQ(doctor("fix Make.test --blas openblas").status, 0);
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(MakeArch, AModulesVariableStaysWhenOnlyTheSubfolderIsWrong) {
  const std::string mkl = install_named_by("TEST_MKL");
  if (mkl.empty()) GTEST_SKIP() << "TEST_MKL does not name an MKL";
  environment.set("MKLROOT", mkl);
  std::string libraries = "-Wl,--start-group";
  for (const char* name : {"intel_lp64", "sequential", "core"})
    libraries += sformat(" $(LAdir)/lib/intel64/libmkl_{}.a", name);
  mended({{"LAdir", "$(MKLROOT)"}, {"LAlib", libraries + " -Wl,--end-group -lm"}}, "path-missing");
  EXPECT_THAT(read("Make.test"),
              testing::AllOf(HasSubstr("$(LAdir)/lib/libmkl_core.a"), Not(HasSubstr(mkl))));
}

TEST_F(MakeArch, MakeIncLinksPointElsewhere) {
  write_make_arch({{"TOPdir", "/absent/hpl"}});
  EXPECT_THAT(make_and_run(), HasSubstr("Make.inc: No such file"));
  write("bin/test/HPL.dat", "tuned");
  mended({}, "stale-build");
  EXPECT_EQ(read("bin/test/HPL.dat"), "tuned");
}

TEST_F(MakeArch, AStampSuppressesTheLink) {
  expect_file_healthy({});
  EXPECT_EQ(doctor("check Make.test").faults(), "");
  must("rm bin/test/xhpl");
  object("testing/ptest/test/mine.o", "int mine;");
  expect_file_mended("stale-build");
  EXPECT_TRUE(has("testing/ptest/test/mine.o"));
}

TEST_F(MakeArch, LinksThatMakeReplacesAreQuiet) {
  write_make_arch({{"TOPdir", "/absent/hpl"}});
  make_and_run();
  write_make_arch({{"LN_S", "ln -fs"}});
  EXPECT_EQ(doctor("check Make.test").faults(), "");
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(MakeArch, ArchIsAnotherName) { mended({{"ARCH", "Linux_PII"}}, "arch-mismatch"); }

TEST_F(MakeArch, ArchMayComeFromMake) {
  expect_file_healthy({{"ARCH", "$(arch)"}});
  expect_file_healthy({{"ARCH", "te$(REST)"}, {"REST", "st"}});
}

TEST_F(MakeArch, ATrailingBlankSplitsAPath) { mended({{"ARCH", "test # the name"}}, "stray-character"); }
TEST_F(MakeArch, APastedDash) { mended({{"LAlib", "\u2013lopenblas"}}, "stray-character"); }
TEST_F(MakeArch, ANoBreakSpace) { mended({{"LAlib", "-lopenblas\u00a0-lm"}}, "stray-character"); }

TEST_F(MakeArch, HarmlessBlanksAndOddNamesAreQuiet) {
  expect_file_healthy({{"HPLlib", "$(LIBdir)/libhpl.a  "}, {"LAlib", "-lopenblas # caf\xe9 \u2013 Latin-1"}});
  must("mkdir 'a\u2013b'");
  expect_file_healthy({{"LAlib", "-L$(TOPdir)/a\u2013b -lopenblas"}});
}

TEST_F(MakeArch, IntelsFlagsUnderGcc) {
  mended({{"CCFLAGS", "$(HPL_DEFS) -qopenmp -ansi-alias -xHost"}},
         "flag-unsupported flag-unsupported flag-unsupported");
}

TEST_F(MakeArch, GccTakesOpenmpForAnOutputName) {
  write_make_arch({{"LINKFLAGS", "$(CCFLAGS) -openmp"}});
  EXPECT_EQ(doctor("check Make.test")["ignored-setting"].severity, "warning");
  EXPECT_EQ(doctor("check Make.test").status, 0);
  EXPECT_EQ(doctor("check Make.test --fail-on warning").status, 1);
  doctor("fix Make.test");
  EXPECT_THAT(read("Make.test"), HasSubstr("$(CCFLAGS) -fopenmp\n"));
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(MakeArch, LadirNamesOneBlasAndAnotherIsLinked) {
  must("mkdir -p mine/lib; cp -L " + system_libraries() +
       "/libopenblas.so.0 mine/lib; ln -s libopenblas.so.0 mine/lib/libopenblas.so; echo >> "
       "mine/lib/libopenblas.so.0");
  write_make_arch({{"LAdir", path("mine")}});
  EXPECT_EQ(doctor("check Make.test").faults(), "ignored-setting");
  make_and_run();
  EXPECT_THAT(must("ldd bin/test/xhpl"), Not(HasSubstr("mine")));
  EXPECT_EQ(doctor("fix Make.test --fail-on warning").status, 0);
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
  EXPECT_THAT(must("ldd bin/test/xhpl"), HasSubstr("mine/lib/libopenblas"));
  expect_file_healthy({{"LAdir", "/absent"}});
  expect_file_healthy({{"LAdir", system_libraries()}});
}

TEST_F(MakeArch, RemovedMpiCalls) {
  mended({{"CC", "mpicc.openmpi"}, {"HPL_OPTS", "-DOLD_MPI_CALLS"}}, "removed-mpi-api", "mpirun.openmpi");
}

TEST_F(MakeArch, MpiCallsThatCompileAreQuiet) {
  expect_file_healthy({{"HPL_OPTS", "-DOLD_MPI_CALLS"}});
  expect_file_healthy({{"CC", "mpicc.openmpi"}}, "mpirun.openmpi");
}

TEST_F(MakeArch, FastMathReachesThePrecisionProbe) {
  mended({{"CCNOOPT", "$(HPL_DEFS) -O2 -ffast-math"}}, "unsafe-fp-flags");
}

TEST_F(MakeArch, FastMathElsewhereIsQuiet) {
  expect_file_healthy({{"CCFLAGS", "$(HPL_DEFS) -Ofast"}});
  expect_file_healthy({{"CCNOOPT", "$(HPL_DEFS) -O2 -ffast-math -fno-fast-math"}});
}

TEST_F(MakeArch, LibrariesInLinkflagsComeBeforeTheObjects) {
  mended({{"LAlib", ""}, {"LINKFLAGS", "$(CCFLAGS) -Wl,--as-needed -lopenblas"}}, "link-order");
  EXPECT_THAT(read("Make.test"), testing::AllOf(HasSubstr("LAlib        = -lopenblas\n"),
                                                HasSubstr("LINKFLAGS    = $(CCFLAGS) -Wl,--as-needed\n")));
}

TEST_F(MakeArch, TheDefinesSpellTheBlasWrongly) {
  mended({{"F2CDEFS", "-DUpCase -DF77_INTEGER=int"}}, "symbol-mangling");
}

TEST_F(MakeArch, OtherSpellingsThatLinkAreQuiet) {
  expect_file_healthy({{"F2CDEFS", "-DAdd__"}});
  expect_file_healthy({{"HPL_OPTS", "-DHPL_CALL_CBLAS"}});
}

TEST_F(MakeArch, TheBlasTakesWideIntegers) { mended({{"LAlib", "-lopenblas64"}}, "blas-integer-width"); }

TEST_F(MakeArch, MatchingIntegersAreQuiet) {
  expect_file_healthy({{"LAlib", "-lopenblas64"}, {"F2CDEFS", "-DAdd_ -DF77_INTEGER=long"}});
  expect_file_healthy({{"LAlib", system_libraries() + "/libopenblas.a -lm -lpthread"}});
}

TEST_F(MakeArch, TheReferenceBlasIsSlowButIsNotReplacedUnasked) {
  write_make_arch({{"LAlib", system_libraries() + "/blas/libblas.a"}});
  EXPECT_EQ(doctor("fix Make.test").faults(), "slow-blas");
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
  EXPECT_EQ(doctor("fix Make.test --blas openblas --fail-on warning").status, 0);
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
  EXPECT_THAT(must("ldd bin/test/xhpl"), HasSubstr("openblas"));
  expect_file_healthy({{"LAlib", "-lblas"}});  // The system's libblas is OpenBLAS.
}

TEST_F(MakeArch, MpichsHeadersWithOpenMpisLibrary) {
  mended({{"LINKER", "gcc"}, {"MPlib", "-L" + system_libraries() + "/openmpi/lib -lmpi"}}, "mixed-mpi");
}

TEST_F(MakeArch, OpenMpisHeadersWithMpichsLibrary) {
  mended({{"CC", "mpicc.openmpi"}, {"LINKER", "mpicc.mpich"}}, "mixed-mpi", "mpirun.openmpi");
}

TEST_F(MakeArch, OptionsChooseTheStackEvenIfTheFilesOwnWorks) {
  must("mkdir -p mine/bin; cp $(command -v mpicc.mpich) mine/bin/mpicc");
  const Settings wrappers{
      {"--mpi openmpi", "mpicc.openmpi"}, {"--mpi mine", path("mine/bin/mpicc")}, {"--cc clang", "clang"}};
  for (const auto& [option, cc] : wrappers) {
    write_make_arch();
    EXPECT_EQ(doctor("fix Make.test --fail-on warning " + option).status, 0) << option;
    EXPECT_THAT(read("Make.test"), HasSubstr("CC           = " + cc + "\n"));
    EXPECT_THAT(make_and_run(cc == "mpicc.openmpi" ? "mpirun.openmpi" : "mpirun.mpich"), HasSubstr("PASSED"))
        << read("Make.test");
  }
}

TEST_F(MakeArch, AnyFewRandomFaultsAreMended) {
  const std::vector<std::vector<Settings>> faults{
      {{{"TOPdir", "/absent/hpl"}}, {{"TOPdir", folder() + " "}}},
      {{{"ARCH", "other"}}, {{"ARCH", "test "}}},
      {{{"LINKER", "/usr/bin/g77"}}, {{"LINKER", "gcc"}}},
      {{{"CC", "/absent/bin/mpicc.mpich"}}, {{"CC", "gcc"}, {"MPinc", "-I/absent/mpich/include"}}},
      {{{"MPlib", "/absent/lib/libmpich.a"}}, {{"MPlib", "-L/absent/mpich/lib -lmpich -lmpl"}}},
      {{{"LAlib", ""}},
       {{"LAlib", "\u2013lopenblas"}},
       {{"LAlib", "/absent/libopenblas.a"}},
       {{"LAlib", "-lopenblas64"}},
       {{"LAlib", ""}, {"LINKFLAGS", "-lopenblas"}},
       {{"LAlib", "-lopenblas -lg2c"}}},
      {{{"F2CDEFS", "-DNoChange"}}, {{"F2CDEFS", "-DUpCase"}}},
      {{{"CCFLAGS", "$(HPL_DEFS) -ipo -qopenmp"}}, {{"CCFLAGS", "$(HPL_DEFS) -unroll"}}},
      {{{"CCNOOPT", "$(HPL_DEFS) -Ofast"}}},
      {{{"HPLlib", "/absent/libhpl.a"}}},
      {{{"ARCHIVER", "/absent/ar"}}, {{"RANLIB", "/absent/ranlib"}}}};
  const int first_seed = setting("PROPERTY_SEED", 1);
  for (int seed = first_seed; seed < first_seed + setting("PROPERTY_CASES", 25); ++seed) {
    Dice dice(static_cast<std::uint32_t>(seed));
    std::vector<std::vector<Settings>> kinds = faults;
    dice.shuffle(kinds);
    kinds.resize(static_cast<std::size_t>(dice.between(1, 5)));
    Settings changes;
    for (std::vector<Settings>& kind : kinds)
      changes.merge(kind[static_cast<std::size_t>(dice.below(kind.size()))]);
    must("rm -rf src/*/test testing/*/test lib bin Make.test.orig*");
    write_make_arch(changes);
    const std::string broken = read("Make.test");
    const Diagnosis fixed = doctor("fix Make.test");
    ASSERT_EQ(fixed.status, 0) << "seed " << seed << "\n" << broken << fixed.text;
    ASSERT_THAT(make_and_run(), HasSubstr("PASSED")) << "seed " << seed << "\n"
                                                     << broken << read("Make.test");
    ASSERT_EQ(doctor("fix Make.test").faults(), "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace tests
