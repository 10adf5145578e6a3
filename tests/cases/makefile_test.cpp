// `check` and `fix` for ordinary Makefiles, beside the real make.
#include "tests/cases/case.h"

namespace tests {
namespace {

class OrdinaryMakefile : public Case {
 protected:
  OrdinaryMakefile() {
    write("app.c", "int f(void); int main(void) { return f(); }");
    write("f.c", "double cbrt(double); volatile double x; int f(void) { return (int)cbrt(x); }");
  }

  /// The project really fails, check names these faults and changes nothing, and after fix it works.
  Diagnosis expect_project_mended(const std::string& faults, const std::string& program = "./app") const {
    const std::string before = snapshot();
    Diagnosis diagnosis = doctor("check Makefile");
    EXPECT_EQ(diagnosis.faults(), faults) << diagnosis.text;
    doctor("fix Makefile --diff");
    EXPECT_EQ(snapshot(), before);
    EXPECT_NE(shell("make; " + program).status, 0);
    const Diagnosis fixed = doctor("fix Makefile");
    EXPECT_EQ(fixed.status, 0) << fixed.text;
    must("make; " + program);
    return diagnosis;
  }
};

TEST_F(OrdinaryMakefile, ALibraryMovesToTheVariableAfterTheObjects) {
  const std::string rules =
      "app: app.o libf.a\n\t$(CC) $(LDFLAGS) -o $@ app.o $(LIBS)\nlibf.a: f.o\n\tar rc $@ $^\n";
  write("Makefile", "LDFLAGS = -L. -lf\nLIBS = # none yet\n" + rules);
  expect_project_mended("link-order missing-library");
  EXPECT_EQ(read("Makefile"), "LDFLAGS = -L.\nLIBS = -lf -lm # none yet\n" + rules);
}

TEST_F(OrdinaryMakefile, ARecipeWithNoVariableForLibraries) {
  write("Makefile", "app: app.o f.o\n\t$(CC) $(LDFLAGS) -o $@ $^ && echo done\n");
  expect_project_mended("missing-library");
  EXPECT_EQ(read("Makefile"), "app: app.o f.o\n\t$(CC) $(LDFLAGS) -o $@ $^ -lm && echo done\n");
}

TEST_F(OrdinaryMakefile, MakesOwnRuleInASubMake) {
  write("Makefile", "all:\n\t$(MAKE) -C src\n");
  must("mkdir src; mv app.c f.c src");
  write("src/Makefile", "app: app.o f.o\n");
  expect_project_mended("missing-library", "src/app");
  EXPECT_EQ(read("src/Makefile"), "app: app.o f.o\nLDLIBS = -lm\n");
}

TEST_F(OrdinaryMakefile, AVariableOfOneTarget) {
  write("Makefile", "LIBS = -ldl\napp: LIBS = -lpthread\napp: app.o f.o\n\t$(CC) -o $@ $^ $(LIBS)\n");
  EXPECT_EQ(expect_project_mended("missing-library")["missing-library"].line, 2);
  EXPECT_THAT(read("Makefile"), testing::StartsWith("LIBS = -ldl\napp: LIBS = -lpthread -lm\n"));
}

TEST_F(OrdinaryMakefile, OneCauseInAnIncludedFileIsOneFinding) {
  write("make.inc", "LIBS = -ldl\n");
  write("Makefile", "include make.inc\nall: app two\napp two: app.o f.o\n\t$(CC) -o $@ $^ $(LIBS)\n");
  EXPECT_EQ(expect_project_mended("missing-library", "./app; ./two")["missing-library"].file, "make.inc");
  EXPECT_EQ(read("make.inc"), "LIBS = -ldl -lm\n");
}

TEST_F(OrdinaryMakefile, ASubMakeThatNeedsAnothersLibrary) {
  must("mkdir lib src; mv f.c lib; mv app.c src");
  write("Makefile", "all:\n\tfor d in lib src; do $(MAKE) -C $$d || exit 1; done\n");
  write("lib/Makefile", "libf.a: f.o\n\tar rc $@ $^\n");
  write("src/Makefile", "LIBS =\napp: app.o ../lib/libf.a\n\t$(CC) -o $@ $^ $(LIBS)\n");
  expect_project_mended("missing-library", "src/app");
  write("src/Makefile", "app: app.o ../lib/libabsent.a\n\t$(CC) -o $@ $^\n");
  EXPECT_THAT(must("! hpl-doctor check Makefile 2>&1"), HasSubstr("No rule to make target"));
}

TEST_F(OrdinaryMakefile, ASubMakeThatADryRunDoesNotStart) {
  must("mkdir lib; mv f.c lib");
  write("lib/Makefile", "libf.a: f.o\n\tar rc $@ $^\n");
  write("Makefile", "app: app.o lib/libf.a\n\t$(CC) -o $@ $^\nlib/libf.a:\n\tmake -C lib\n");
  expect_project_mended("missing-library");
}

TEST_F(OrdinaryMakefile, AMissingObjectJoinsThePrerequisitesAndNeverAsItsSource) {
  write("Makefile", "OBJS = app.o\napp: $(OBJS)\n\t$(CC) -o $@ $^ -lm\nclean:\n\trm -f $(OBJS)\n");
  expect_project_mended("missing-object");
  EXPECT_THAT(read("Makefile"), testing::StartsWith("OBJS = f.o app.o\n"));
}

TEST_F(OrdinaryMakefile, AProgramThatMakeWouldNotLinkAgainIsSetAside) {
  library("lib/libf.so", read("f.c"), "-lm");
  write("Makefile", "LIBS = -Llib -lf\napp: app.o\n\t$(CC) -o $@ $^ $(LIBS)\n");
  must("make");
  expect_project_mended("not-on-loader-path");
  EXPECT_TRUE(has("app.orig"));
}

TEST_F(OrdinaryMakefile, ASharedLibraryThatIsReachedThroughItsLinks) {
  write("Makefile",
        "app: app.o libf.so\n\t$(CC) -o $@ app.o -L. -lf -Wl,-rpath,$(CURDIR)\n"
        "libf.so: f.c\n\t$(CC) -shared -fPIC -Wl,-soname,libf.so.1 -o libf.so.1 $< -lm\n\tln -sf libf.so.1 "
        "$@\n");
  EXPECT_EQ(doctor("check Makefile").status, 0);
  must("make; ./app");
}

TEST_F(OrdinaryMakefile, AFixThatWouldBreakAnotherLinkIsNotMade) {
  library("lib/libf.so", read("f.c"), "-lm");
  write("two.c", "int main(void) { return 0; }");
  const std::string makefile =
      "LIBS = -ldl\nall: two app\napp: app.o\n\t$(CC) -o $@ $^ $(LIBS)\n"
      "two: two.o\n\t$(CC) -static -o $@ $^ $(LIBS)\n";
  write("Makefile", makefile);
  must("rm f.c; make two");
  EXPECT_EQ(doctor("fix Makefile --search lib").status, 1);
  EXPECT_EQ(read("Makefile"), makefile);
  EXPECT_TRUE(has("two"));
}

TEST_F(OrdinaryMakefile, ALinkThatIsNotModelledGetsAdvice) {
  const std::string makefile = "app: app.o f.o\n\t$(CC) -o $@ $^ 2>&1 | cat\n";
  write("Makefile", makefile);
  const Diagnosis diagnosis = doctor("fix Makefile");
  EXPECT_EQ(diagnosis.status, 1);
  EXPECT_THAT(diagnosis["missing-library"].text, HasSubstr("cannot make this change"));
  EXPECT_EQ(read("Makefile"), makefile);
}

TEST_F(OrdinaryMakefile, ALinkThroughLibtoolMakesTheResultPartial) {
  write("Makefile", "app: app.o f.o\n\t$(CC) -o $@ $^ -lm\n\tlibtool --mode=link $(CC) -o two app.o\n");
  EXPECT_EQ(doctor("check Makefile").status, 2);
}

TEST_F(OrdinaryMakefile, AVariableOnTheCommandLine) {
  const std::string makefile = "LIBS = -lm\napp: app.o f.o\n\t$(CC) -o $@ $^ $(LIBS)\n";
  write("Makefile", makefile);
  EXPECT_EQ(doctor("check Makefile LIBS=-ldl")["missing-library"].file, "<command>");
  EXPECT_THAT(doctor("fix Makefile LIBS=-ldl").text, HasSubstr("LIBS=-ldl -lm"));
  EXPECT_EQ(read("Makefile"), makefile);
  must("make 'LIBS=-ldl -lm'; ./app");
}

class CommandLineVariables : public Case {};

TEST_F(CommandLineVariables, AreBlamedAndMendedInPlaceOfTheMakeArch) {
  NEEDS("mpicc.mpich");
  plant_tree();
  write_make_arch();
  const std::string file = read("Make.test");
  const std::string words = sformat("LAlib=-L{}", system_libraries());
  const Diagnosis diagnosis = doctor("check Make.test " + words);
  EXPECT_EQ(diagnosis.faults(), "missing-library");
  EXPECT_EQ(diagnosis["missing-library"].file, "<command>");
  const std::string printed = must("hpl-doctor fix Make.test " + words);
  EXPECT_EQ(read("Make.test"), file);
  must(sformat("make arch=test {}; test -x bin/test/xhpl", between(printed, "in place of yours: ", "\n")));
}

}  // namespace
}  // namespace tests
