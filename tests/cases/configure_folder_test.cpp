// `check DIR` beside the real Autoconf.
#include "tests/cases/case.h"

namespace tests {
namespace {

class ConfigureProject : public Case {
 protected:
  void SetUp() override {
    NEEDS("autoconf");
    write("app.c", "int solve(void); int pivot(void); int main(void) { return solve() + pivot(); }");
    write("Makefile.in", "VPATH = @srcdir@\napp: app.o\n\t@CC@ @LDFLAGS@ -o $@ app.o @LIBS@\n");
    write("configure.ac",
          "AC_INIT([p], [1])\nAC_PROG_CC\nAC_SEARCH_LIBS([solve], [absent solver], [], "
          "[AC_MSG_ERROR([none])])\n"
          "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
    must("autoconf");
  }

  /// check changes nothing and names these faults, and the line that it gives makes a program that starts.
  Diagnosis expect_new_line_works(const std::string& faults) const {
    const std::string before = snapshot();
    Diagnosis diagnosis = doctor("check . --search lib");
    EXPECT_EQ(snapshot(), before);
    EXPECT_EQ(diagnosis.faults(), faults) << diagnosis.text;
    must(sformat("{}; make; ./app", between(diagnosis.text, "run `", "`")));
    return diagnosis;
  }
};

TEST_F(ConfigureProject, TheProbeThatMatteredIsTheOneThatCanPass) {
  library("lib/libsolver.so", "int solve(void) { return 0; } int pivot(void) { return 0; }");
  EXPECT_NE(shell("./configure 'CFLAGS=-O1 -g'").status, 0);
  const Diagnosis diagnosis = expect_new_line_works("library-not-found");
  EXPECT_THAT(diagnosis["library-not-found"].message, HasSubstr("-lsolver"));
  EXPECT_THAT(diagnosis.text, HasSubstr("./configure 'CFLAGS=-O1 -g' 'LDFLAGS=-L"));
  EXPECT_EQ(doctor("check .").status, 0);
}

TEST_F(ConfigureProject, ALibraryThatPassesTheProbeAndLacksTheRest) {
  archive("lib/libsolver.a", {"int solve(void) { return 0; }"});
  archive("lib/libpivot.a", {"int pivot(void) { return 0; }"});
  must("./configure LDFLAGS=-L$PWD/lib");
  EXPECT_NE(shell("make").status, 0);
  EXPECT_THAT(expect_new_line_works("missing-library").text, HasSubstr("settled on LIBS='-lsolver'"));
}

TEST_F(ConfigureProject, AFailureThatNoReplayExplainsIsNeverClean) {
  EXPECT_NE(shell("./configure").status, 0);
  EXPECT_NE(shell("hpl-doctor check .").status, 0);
}

}  // namespace
}  // namespace tests
