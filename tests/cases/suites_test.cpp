// Small trees that are laid out as HPCC and HPCG are, beside the real make.
#include "tests/cases/case.h"

namespace tests {
namespace {

class Suites : public Case {
 protected:
  void plant_hpcg(const std::string& verdict) const {
    write("Makefile",
          "include setup/Make.$(arch)\nbin/xhpcg: src/main.o\n\t$(LINKER) $(LINKFLAGS) $^ -o $@ "
          "$(HPCG_LIBS)\n");
    write("bin/hpcg.dat", "mine");
    write("src/main.cpp", sformat(R"(#include <stdio.h>
extern "C" double cblas_dnrm2(int, const double*, int);
int main() {{
  const double x = 0;
  fputs("HPCG result is {}", fopen("HPCG-Benchmark_3.1.txt", "w"));
  return cblas_dnrm2(1, &x, 1) != 0;
}})",
                                  verdict));
    write("setup/Make.test", "TOPdir = .\nCXX = g++\nCXXFLAGS = -O1\nLINKER = $(CXX)\nHPCG_LIBS =\n");
  }
};

TEST_F(Suites, HpcgIsCheckedAndMendedInItsOwnVariables) {
  plant_hpcg("VALID");
  const std::string before = snapshot();
  const Diagnosis diagnosis = doctor("check setup/Make.test");
  EXPECT_EQ(snapshot(), before);
  EXPECT_EQ(diagnosis.faults(), "missing-library");
  EXPECT_EQ(diagnosis["missing-library"].line, 5);
  EXPECT_NE(shell("make arch=test").status, 0);
  EXPECT_EQ(doctor("fix --arch=test").status, 0);
  must("make arch=test; bin/xhpcg");
  EXPECT_EQ(doctor("check --arch=test").faults(), "");
}

TEST_F(Suites, HpcgIsInstalledOnlyIfItCallsItsResultValid) {
  plant_hpcg("VALID");
  EXPECT_THAT(must("hpl-doctor build --arch=test"), HasSubstr("smoke run PASSED"));
  const std::string good = read("bin/test/xhpcg");
  plant_hpcg("INVALID");
  EXPECT_EQ(doctor("build --arch=test").status, 1);
  EXPECT_EQ(read("bin/test/xhpcg"), good);
  EXPECT_EQ(read("bin/hpcg.dat"), "mine");
  EXPECT_THAT(must("! hpl-doctor run --arch=test 2>&1"), HasSubstr("only HPL"));
  EXPECT_THAT(must("! hpl-doctor build --arch=other 2>&1"), HasSubstr("setup/Make.other does not exist"));
}

TEST_F(Suites, HpccIsMendedAndBuilt) {
  NEEDS("mpicc.mpich");
  write("Makefile",
        "include hpl/Make.$(arch)\nall:\n\t-mkdir hpl/lib/$(arch)\n"
        "\tcd hpl/lib/arch/build; $(MAKE) arch=$(arch) -f Makefile.hpcc\n");
  write("hpl/lib/arch/build/Makefile.hpcc",
        "include ../../../Make.$(arch)\n../../../../hpcc: $(HPLlib)\n\t$(LINKER) -o $@ $(HPL_LIBS)\n"
        "$(HPLlib): ../../../../src/hpcc.o\n\tar r $@ $^\n%.o: %.c\n\t$(CC) -o $@ -c $< $(CCFLAGS)\n");
  write("hpl/Make.top", "");
  write("src/hpcc.c", R"(#include <mpi.h>
#include <stdio.h>
double cbrt(double);
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fprintf(fopen("hpccoutf.txt", "a"), "\nSuccess=%d\n", cbrt(argc) == 1 && fopen("hpccinf.txt", "r"));
  return MPI_Finalize();
})");
  write("hpl/Make.test",
        "ARCH = $(arch)\nTOPdir = /elsewhere/hpl\nHPLlib = $(TOPdir)/lib/$(ARCH)/libhpl.a\nCC = mpicc.mpich\n"
        "CCFLAGS = -O1\nLINKER = $(CC)\nLAlib =\nHPL_LIBS = $(HPLlib) $(LAlib)\n");
  environment.set("UCX_TLS", "posix,self");
  EXPECT_EQ(doctor("check hpl/Make.test").faults(), "missing-library topdir-wrong");
  EXPECT_NE(shell("make arch=test").status, 0);
  EXPECT_THAT(must("hpl-doctor build --arch=test; test -x bin/test/hpcc"), HasSubstr("Success=1"));
  EXPECT_EQ(doctor("fix hpl/Make.test").status, 0);
  must("make arch=test; test -x hpcc");
}

}  // namespace
}  // namespace tests
