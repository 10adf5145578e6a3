// Faults that only the whole of a tree's make shows, with the real make as the judge.
#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::AllOf;

class TreeReplay : public Case {
 protected:
  TreeReplay() { plant_tree(); }

  void clean() const { must("rm -rf src/*/test testing/*/test lib bin Make.inc Make.test.orig* make.log"); }

  Diagnosis mended(const Settings& changes, const std::string& faults) const {
    clean();
    write_make_arch(changes);
    return expect_file_mended(faults);
  }

  std::string toolkit() const {
    return std::string(trim(must("dirname $(dirname $(realpath $(command -v nvcc)))")));
  }

  /// Adds a source to a leaf's library. Its function runs when xhpl starts, if `called`.
  void fork(const std::string& name, const std::string& text, bool called = true) const {
    const std::string object = name.substr(0, name.find('.')) + ".o";
    write("src/comm/" + name, text);
    must(sformat("sed -i 's/HPL_packL.o/& {}/' makes/Make.comm", object));
    if (called)
      must("sed -i 's/^int HPL_packL(void) {/int forked(void);\\n& forked();/' src/comm/HPL_packL.c");
  }
};

TEST_F(TreeReplay, AFileThatNamesNoToolsGetsThemAll) {
  write_make_arch();
  must("sed -i -E '/^(CD|CP|LN_S|MKDIR|TOUCH) /d' Make.test");
  EXPECT_EQ(doctor("fix Make.test").faults(),
            "tool-missing tool-missing tool-missing tool-missing tool-missing");
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(TreeReplay, ASettingThatStopsMakeIsNamed) {
  for (const auto& [name, value] :
       Settings{{"ARFLAGS", ""}, {"LN_S", "touch"}, {"INCdir", "/absent/include"}})
    EXPECT_THAT(mended({{name, value}}, "make-fails")["make-fails"].message, testing::StartsWith(name));
  mended({{"SHELL", "/absent/sh"}}, "tool-missing");
}

TEST_F(TreeReplay, AShellsOwnCommandsAreNoMissingPrograms) {
  must(
      R"(sed -i 's/^\t$(TOUCH)/\tunset arch \&\& $(TOUCH)/' makes/Make.blas; grep -q unset makes/Make.blas)");
  expect_file_healthy({});
  must("sed -i 's/unset arch/umask 022/' makes/Make.blas");
  EXPECT_EQ(doctor("check Make.test").faults(), "");
}

TEST_F(TreeReplay, AnEndlessMakeIsTracedToItsMissingFolder) {
  write_make_arch();
  must("rm -r src");
  EXPECT_THAT(doctor("check Make.test")["make-fails"].message,
              AllOf(HasSubstr("cannot enter"), HasSubstr("without end")));
}

TEST_F(TreeReplay, WhatTheFileExportsToItsWrapperIsMended) {
  write_make_arch({{"CC", "/absent/bin/mpicc"}, {"LINKER", "$(CC)"}});
  write("Make.test",
        read("Make.test") + "export OMPI_CC := /absent/gcc\nexport OMPI_CFLAGS := -O2 -acc -g\n");
  EXPECT_EQ(doctor("fix Make.test --mpi openmpi").faults(), "flag-unsupported tool-missing");
  EXPECT_THAT(read("Make.test"), HasSubstr("OMPI_CC := gcc\nexport OMPI_CFLAGS := -O2 -g\n"));
  EXPECT_THAT(make_and_run("mpirun.openmpi --oversubscribe"), HasSubstr("PASSED"));
}

TEST_F(TreeReplay, FlagsOfAnotherSitesTools) {
  mended({{"LINKFLAGS", "-R/opt/site/lib -Wl,--site-pages"}}, "flag-unsupported flag-unsupported");
  EXPECT_THAT(read("Make.test"), HasSubstr("= -Xlinker -rpath -Xlinker /opt/site/lib\n"));
  mended({{"CCFLAGS", "$(HPL_DEFS) -hfp3"}}, "flag-unsupported");
}

TEST_F(TreeReplay, OptionsOverruleAVariableThatIsNotSet) {
  write_make_arch(
      {{"LAlib", "/usr/lib/$(TRIPLET)/libatlas.a"}, {"MPlib", "/usr/lib/$(TRIPLET)/lib/libmpi.so"}});
  EXPECT_THAT(doctor("check Make.test")["path-missing"].message, HasSubstr("TRIPLET is not set"));
  must("hpl-doctor fix Make.test --blas openblas --mpi mpich");
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(TreeReplay, AHeaderIsIncludedByItsPathElsewhere) {
  write_make_arch();
  write("src/comm/HPL_packL.c", "#include \"/absent/include/mpi.h\"\n" + read("src/comm/HPL_packL.c"));
  EXPECT_EQ(doctor("check Make.test").faults(), "path-missing");
  EXPECT_THAT(must("hpl-doctor build --arch=test"), HasSubstr("smoke run PASSED"));
}

TEST_F(TreeReplay, ARuleOfItsOwnBecomesTheGoal) {
  write_make_arch();
  must(R"(printf 'show:\n\techo $(CC)\n' >> Make.test)");
  expect_file_mended("make-fails");
}

TEST_F(TreeReplay, TopdirInBackticks) {
  mended({{"TOPdir", "`pwd`"}, {"LAdir", "$(TOPdir)/absent"}, {"LAlib", "-L$(LAdir)/lib -lopenblas"}},
         "topdir-wrong");
}

TEST_F(TreeReplay, WordsThatLackTheirOption) {
  mended({{"MPinc", "/absent/include"}}, "malformed-argument");
  EXPECT_THAT(read("Make.test"), HasSubstr("= -I/absent/include\n"));
  mended({{"MPinc", "/usr/include"}}, "malformed-argument");
  mended({{"LAlib", "openblas"}}, "malformed-argument");
  mended({{"CCNOOPT", "$(HPL_DEFS) -I$(LAinc)"}}, "malformed-argument");
}

TEST_F(TreeReplay, AFolderMayBeTheValueOfALinkerOption) {
  write_make_arch({{"LAlib", "-Wl,-rpath /usr/lib -lopenblas"}});
  EXPECT_EQ(doctor("check Make.test").faults(), "");
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(TreeReplay, EachCompileCommandCounts) {
  mended({{"CCNOOPT", "-O0"}}, "path-missing");
  mended({{"CCNOOPT", "$(HPL_DEFS) -fno-alias"}, {"CCFLAGS", "$(HPL_DEFS) -fno-alias"}}, "flag-unsupported");
  mended({{"CCFLAGS", "$(HPL_DEFS) -Werror -Wmissing-prototypes -Wtraditional"}}, "compile-error");
}

TEST_F(TreeReplay, CompileFlagsThatTheLinkMustMatch) {
  mended({{"CCFLAGS", "$(HPL_DEFS) -fno-pie"}, {"LINKFLAGS", ""}}, "not-pic");
  mended({{"CCFLAGS", "$(HPL_DEFS) --coverage"}, {"LINKFLAGS", ""}}, "missing-library");
  EXPECT_THAT(read("Make.test"), HasSubstr("LINKFLAGS    = --coverage\n"));
  mended({{"CC", "mpicxx.mpich"}}, "symbol-mangling");
}

TEST_F(TreeReplay, LeftoversOfAnotherMachineGo) {
  mended({{"LAlib", "/absent/GotoBLAS/xerbla.o -lopenblas -llapack/libatlas.a"}},
         "library-not-found path-missing");
  EXPECT_THAT(read("Make.test"), HasSubstr("= -lopenblas\n"));
  mended({{"LAlib", "-lopenblas /usr/lib64/absent/libpthread.so"}}, "path-missing");
  EXPECT_THAT(read("Make.test"), HasSubstr("-lopenblas -lpthread\n"));
}

TEST_F(TreeReplay, AFixIsWrittenFromTheModulesVariable) {
  const std::string mkl = install_named_by("TEST_MKL");
  if (mkl.empty()) GTEST_SKIP() << "TEST_MKL does not name an MKL";
  environment.set("MKLROOT", mkl);
  must("hpl-doctor init --arch=test --blas mkl --mpi mpich");
  EXPECT_THAT(read("Make.test"), AllOf(HasSubstr("-L$(MKLROOT)/lib"), Not(HasSubstr(mkl))));
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(TreeReplay, SourcesThatClashOnlyWhenTogetherAreQuiet) {
  fork("first.c", "static int twin(void) { return 1; }\nint forked(void) { return twin(); }\n");
  fork("second.c", "static double twin(int x) { return x; }\ndouble other(void) { return twin(1); }\n",
       false);
  fork("unused.c", "void nowhere(void);\nvoid unused(void) { nowhere(); }\n", false);
  expect_file_healthy({});
}

TEST_F(TreeReplay, AForksOwnSourceNeedsWhatCudaRemoved) {
  NEEDS("nvcc");
  if (shell("echo 'int main() { cudaThreadSynchronize(); }' > old.cu; nvcc -c old.cu").status == 0)
    GTEST_SKIP() << "this CUDA is older than 13";
  fork("gpu.c", "#include <cuda_runtime.h>\nint forked(void) { return cudaThreadSynchronize(); }\n");
  mended(
      {{"MPinc", "-I" + toolkit() + "/include"}, {"LAlib", "-lopenblas " + cuda_libraries() + " -lcudart"}},
      "removed-cuda-api");
}

TEST_F(TreeReplay, AHeaderThatOnlyStartsLikeCudasIsNotCudas) {
  fork("screen.c", "#include <curses_absent.h>\nint forked(void) { return 0; }\n");
  write_make_arch();
  EXPECT_THAT(doctor("check Make.test")["path-missing"].text, Not(HasSubstr("CUDA")));
}

TEST_F(TreeReplay, AStepThatIsNotModelledIsPartialAndIsTaken) {
  fork("made.c", "#include \"made.h\"\nint forked(void) { return MADE; }\n");
  must(R"(sed -i "s|^compile:|&\n\techo '#define MADE 0' > include/made.h|" Make.top)");
  write_make_arch();
  const Diagnosis diagnosis = doctor("check Make.test");
  EXPECT_EQ(diagnosis.faults(), "");
  EXPECT_EQ(diagnosis.status, 2);
  EXPECT_THAT(must("hpl-doctor build --arch=test"), HasSubstr("smoke run PASSED"));
  EXPECT_FALSE(has("include/made.h"));
}

TEST_F(TreeReplay, AHeaderThatMakeCopiesIsTheOneThatCounts) {
  write("spoiled.h", "#define SPOIL_THE_RESULT\n" + read("include/hpl.h"));
  must(R"(sed -i 's|^compile:|&\n\t$(CP) spoiled.h include/hpl.h|' Make.top)");
  write_make_arch();
  const std::string header = read("include/hpl.h");
  EXPECT_THAT(shell("hpl-doctor build --arch=test").output, HasSubstr("in the smoke run"));
  EXPECT_EQ(read("include/hpl.h"), header);
}

TEST_F(TreeReplay, BuildMendsWhatOnlyTheRealCompileShows) {
  fork("bounds.c", "int table[2];\nint forked(void) { int at = 2; return table[at]; }\n");
  write_make_arch({{"CCFLAGS", "$(HPL_DEFS) -O2 -Werror=array-bounds"}});
  EXPECT_THAT(make_and_run(), HasSubstr("array-bounds"));
  EXPECT_THAT(must("hpl-doctor build --arch=test"),
              AllOf(HasSubstr("fixed[compile-error]"), HasSubstr("smoke run PASSED")));
}

TEST_F(TreeReplay, AShimInCxxWithAMakefileOfItsOwn) {
  NEEDS("nvcc");
  write("site/include/site.h", "extern \"C\" int site();\n");
  library("site/lib/libsite.so", "int site(void) { return 0; }");
  must(
      sformat("mkdir -p other/include other/lib64; cp -rs {0}/include/* other/include; cp -s "
              "{0}/lib64/libcudart.* other/lib64",
              toolkit()));
  write("src/cuda/shim.cpp",
        "#include <cuda_runtime.h>\n#include <mpi.h>\n#include <site.h>\n"
        "extern \"C\" int forked() { int size = 0; MPI_Comm_size(MPI_COMM_WORLD, &size); return site() * "
        "cudaGetLastError(); }\n");
  write("src/cuda/Makefile",
        sformat("libshim.so: shim.o\n\tmpicxx.openmpi -shared -o $@ $^ -L{0}/lib64 -lcudart -lsite\n"
                "%.o: %.cpp\n\tmpicxx.openmpi -c -fPIC -DOMPI_SKIP_MPICXX $< -I{0}/include\n",
                path("other")));
  must("sed -i 's/^int HPL_packL(void) {/int forked(void);\\n& forked();/' src/comm/HPL_packL.c");
  write_make_arch({{"LAlib", "-L$(TOPdir)/src/cuda -Wl,-rpath,$(TOPdir)/src/cuda -lshim -lopenblas"}});
  environment.set("LD_LIBRARY_PATH", path("site/lib") + ":" + toolkit() + "/lib64");
  EXPECT_THAT(make_and_run(), HasSubstr("site.h: No such file"));
  const std::string options = " --search site --cuda " + toolkit();
  EXPECT_EQ(doctor("check Make.test" + options).faults(),
            "library-not-found mixed-mpi path-missing version-skew version-skew");
  const std::string makefile = read("src/cuda/Makefile");
  must("hpl-doctor build --arch=test --no-run" + options);
  EXPECT_THAT(must("mpirun.mpich -n 2 bin/test/xhpl"), HasSubstr("PASSED"));
  EXPECT_EQ(read("src/cuda/Makefile"), makefile);
}

TEST_F(TreeReplay, NvccflagsOfTheBundledSolverAreChecked) {
  NEEDS("nvcc");
  write_make_arch({{"HPL_OPTS", "-DCUDA"},
                   {"NVCCFLAGS", "-ccbin /usr/bin/g++ -fopenmp -gencode=arch=compute_80,code=sm_80"}});
  EXPECT_EQ(doctor("fix Make.test --solver=bundled --gpu sm_90").faults(),
            "flag-unsupported gpu-arch-mismatch");
  EXPECT_THAT(read("Make.test"), AllOf(HasSubstr("-Xcompiler -fopenmp"), HasSubstr("code=sm_90")));
  must("echo '__global__ void k() {}' > k.cu; nvcc -c k.cu $(sed -n 's/^NVCCFLAGS *=//p' Make.test)");
}

TEST_F(TreeReplay, NvccGetsAHostCompilerThatItAccepts) {
  NEEDS("nvcc");
  write("k.cu", "__global__ void k() {}\n");
  if (shell("nvcc -ccbin g++ -c k.cu").status == 0) GTEST_SKIP() << "this nvcc accepts this g++";
  for (const std::string flags : {"-O2", "-ccbin g++ -O2"}) {
    write_make_arch({{"HPL_OPTS", "-DCUDA"}, {"NVCCFLAGS", flags}});
    EXPECT_EQ(doctor("fix Make.test --solver=bundled").faults(), "version-skew");
    EXPECT_THAT(read("Make.test"), HasSubstr("-ccbin g++-"));
    must("nvcc -c k.cu $(sed -n 's/^NVCCFLAGS *=//p' Make.test)");
  }
  write_make_arch({{"HPL_OPTS", "-DCUDA"}, {"NVCCFLAGS", "-allow-unsupported-compiler"}});
  EXPECT_EQ(doctor("check Make.test --solver=bundled").faults(), "");
}

/// One slip of a person's in a Make.<arch>.
void mutate(Dice& dice, Strings& lines) {
  const auto line_of = [&](const std::string& name) -> std::string& {
    std::string* line =
        find_first(lines, [&](const std::string& text) { return text.starts_with(name + " "); });
    return line != nullptr ? *line : lines.emplace_back(name + " =");
  };
  std::string& line = lines[1 + static_cast<std::size_t>(dice.below(lines.size() - 2))];
  const std::size_t value = line.find('=') + 1;
  // With either of these empty, make would write to the root folder.
  const int kind = matches_any("BINdir* LIBdir*", line) ? 3 : dice.below(6);
  switch (kind) {
    case 0:
      line.clear();
      break;
    case 1:
      line.resize(value);
      break;
    case 2:
      line += value == 0 || line.starts_with("HPLlib") ? "" : "x";
      break;
    case 3:
      line_of(dice.pick({"CCFLAGS", "CCNOOPT", "LINKFLAGS", "HPL_OPTS"})) +=
          dice.pick({" -fno-pie", " --coverage", " -fopenmp", " -O3", " -Wall", " -ip", " -fopnemp",
                     " -ffast-math -O2", " -lm", " /usr/include"});
      break;
    case 4:
      line_of(dice.pick({"LAlib", "MPlib", "LINKFLAGS"})) +=
          dice.pick({" -lm", " -lgfortran", " -lpthraed", " lapack", " /absent/xerbla.o", " -L/absent"});
      break;
    default:
      line_of("LINKFLAGS") += line_of("LAlib").substr(line_of("LAlib").find('=') + 1);
      line_of("LAlib") = "LAlib =";
  }
}

TEST_F(TreeReplay, AnyMutationGetsMakesVerdict) {
  fork("forked.c", "");
  const int first_seed = setting("PROPERTY_SEED", 1);
  for (int seed = first_seed; seed < first_seed + setting("PROPERTY_CASES", 25); ++seed) {
    Dice dice(static_cast<std::uint32_t>(seed));
    write("src/comm/forked.c",
          dice.pick(
              {"int forked(void) { return 0; }\n", "int forked(void) { return 0; }\n",
               "#include <math.h>\nvolatile double two = 2;\nint forked(void) { return (int)cbrt(two); }\n",
               "#include <omp.h>\nint forked(void) { return omp_get_max_threads(); }\n"}));
    write_make_arch();
    Strings lines = split(read("Make.test"), '\n');
    for (int count = dice.between(1, 2); count > 0; --count) mutate(dice, lines);
    write("Make.test", join(lines, "\n") + '\n');
    SCOPED_TRACE(sformat("seed {}\n{}{}", seed, read("Make.test"), read("src/comm/forked.c")));

    clean();
    const Diagnosis diagnosis = doctor("check Make.test");
    const bool works = make_and_run().contains("PASSED");
    EXPECT_EQ(diagnosis.status, works ? 0 : 1) << diagnosis.text;
    if (works) continue;
    clean();
    const Diagnosis fixed = doctor("fix Make.test --blas openblas --mpi mpich");
    EXPECT_EQ(fixed.status, 0) << fixed.text;
    EXPECT_THAT(make_and_run(), HasSubstr("PASSED")) << read("Make.test");
  }
}

}  // namespace
}  // namespace tests
