// What `fix` may remove from a tree, and what it must leave.
#include "tests/cases/case.h"

namespace tests {
namespace {

class Leftovers : public Case {
 protected:
  Leftovers() { plant_tree(); }

  /// Builds the tree, and then gives its file a fault whose fix makes the objects stale.
  void build_and_break() const {
    expect_file_healthy({});
    write_make_arch({{"LINKER", "g77"}});
  }

  void waive(const std::string& rule) const {
    write(".hpl-doctor.toml",
          sformat("[[waiver]]\nrule = '{}'\npath = 'Make.test'\nreason = 'mine'\n", rule));
  }
};

TEST_F(Leftovers, AreNamedByDiffAndAreAllThatFixRemoves) {
  build_and_break();
  const Strings mine{"src/blas/test/notes.grd", "src/blas/test/tuned.o", "src/blas/test/tuned.c",
                     "lib/test/libmine.a"};
  for (const std::string& name : mine) write(name, "mine");
  const std::string before = snapshot();
  const std::string shown =
      must("hpl-doctor fix --diff Make.test 2>&1 | sed -n 's/^would remove //p' | sort");
  EXPECT_EQ(snapshot(), before);
  EXPECT_THAT(
      shown, testing::AllOf(HasSubstr("/HPL_solve.o\n"), HasSubstr("/dexe.grd\n"), HasSubstr("/libhpl.a\n")));

  const std::string list = "find " + folder() + " ! -type d | sort";
  const std::string files = must(list);
  must("hpl-doctor fix Make.test");
  const Strings left = split(must(list), '\n');
  std::string gone;
  for (const std::string& file : split(files, '\n')) gone += contains(left, file) ? "" : file + '\n';
  EXPECT_EQ(gone, shown);
  for (const std::string& name : mine) EXPECT_EQ(read(name), "mine");
}

TEST_F(Leftovers, DoNotIncludeALibraryThatMakeDidNotBuild) {
  archive("vendor/libhpl.a", {"int tuned;"});
  const std::string library = read("vendor/libhpl.a");
  must("mkdir lib; ln -s ../vendor lib/test");
  write_make_arch({{"LINKER", "g77"}});
  EXPECT_EQ(doctor("fix Make.test").faults(), "tool-missing");
  EXPECT_EQ(read("vendor/libhpl.a"), library);

  build_and_break();
  write("lib/test/libhpl.a", library);
  must("hpl-doctor fix Make.test");
  EXPECT_EQ(read("lib/test/libhpl.a"), library);
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
}

TEST_F(Leftovers, BehindALinkStayAndTheFixIsNotCalledDone) {
  build_and_break();
  const Workspace elsewhere;
  must(sformat("mv src/blas/test {0}; ln -s {0}/test src/blas/test", elsewhere.folder()));
  const std::string before = elsewhere.snapshot();
  const Diagnosis diagnosis = doctor("fix Make.test");
  EXPECT_EQ(diagnosis.status, 1);
  EXPECT_THAT(diagnosis["stale-build"].text, HasSubstr("symbolic link"));
  EXPECT_EQ(elsewhere.snapshot(), before);
}

TEST_F(Leftovers, OfATreeAreNotThoseOfAPrivateCopyOfItsFile) {
  expect_file_healthy({});
  const std::string before = snapshot();
  const Workspace elsewhere;
  elsewhere.write("Make.test", replace_all(read("Make.test"), "= $(CC)\n", "= g77\n"));
  EXPECT_EQ(doctor("fix " + elsewhere.path("Make.test")).faults(), "tool-missing");
  EXPECT_THAT(elsewhere.read("Make.test"), Not(HasSubstr("g77")));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Leftovers, IncludeMakeIncsThatACopyTurnedIntoFiles) {
  expect_file_healthy({});
  const std::string before = snapshot();
  const Workspace copy;
  must(sformat("cp -rL . {0}; cd {0}; echo '# mine' >> src/blas/test/Make.inc", copy.folder()));
  const std::string edited = copy.read("src/blas/test/Make.inc");
  EXPECT_THAT(must(sformat("cd {}; hpl-doctor fix Make.test", copy.folder())), HasSubstr("Make.inc.orig"));
  copy.must("rm bin/test/xhpl; make arch=test; bin/test/xhpl");
  EXPECT_EQ(copy.read("src/blas/test/Make.inc.orig"), edited);
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Leftovers, DoNotIncludeAMakeIncThatIsTheUsersOwn) {
  expect_file_healthy({});
  must("rm src/blas/test/Make.inc; (cat Make.test; echo 'CCFLAGS += -O3') > src/blas/test/Make.inc");
  const std::string before = snapshot();
  const Diagnosis diagnosis = doctor("fix Make.test");
  EXPECT_EQ(diagnosis.status, 0);
  EXPECT_EQ(diagnosis["stale-build"].severity, "warning");
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Leftovers, AndFaultsThatAreWaivedAreLeftAlone) {
  build_and_break();
  write_make_arch({{"LINKER", "g77"}, {"LAlib", ""}});
  waive("tool-missing");
  Diagnosis diagnosis = doctor("fix Make.test");
  EXPECT_THAT(read("Make.test"), testing::AllOf(HasSubstr("g77"), HasSubstr("-lopenblas")));
  EXPECT_THAT(diagnosis.text, testing::AllOf(HasSubstr("\"waived\""), Not(HasSubstr("unused-waiver"))));

  build_and_break();
  waive("stale-build");
  diagnosis = doctor("fix Make.test");
  EXPECT_THAT(read("Make.test"), Not(HasSubstr("g77")));
  EXPECT_TRUE(has("src/blas/test/HPL_solve.o"));
  EXPECT_THAT(diagnosis.text, Not(HasSubstr("unused-waiver")));
}

}  // namespace
}  // namespace tests
