// Killed, out of room, or twice at once: the user's files stay whole, and the next run recovers.
#include <csignal>

#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::AnyOf;

class NothingLost : public Case {
 protected:
  NothingLost() {
    write("tmp/.keep", "");
    environment.set("TMPDIR", path("tmp"));  // A killed process leaves its scratch folder.
  }

  /// The command, unable to write, and then killed at seeded times.
  static Strings endings(const std::string& command, int longest_milliseconds) {
    Strings scripts{sformat("(ulimit -f 0; trap '' XFSZ; {})", command)};
    Dice dice(static_cast<std::uint32_t>(setting("PROPERTY_SEED", 1)));
    for (int round = 0; round < setting("PROPERTY_CASES", 10); ++round)
      scripts.push_back(
          sformat("timeout -s KILL 0.{:03} {}", dice.between(1, longest_milliseconds), command));
    return scripts;
  }

  /// A tree whose installed xhpl says PASSED, and whose next one will say FAILED.
  void build_old_program() const {
    plant_tree();
    write_make_arch();
    write("bin/test/HPL.dat", "tuned");
    must(build + "; cp bin/test/xhpl old-xhpl");
    write_make_arch({{"HPL_OPTS", "-DSPOIL_THE_RESULT"}});
  }

  const std::string build = "hpl-doctor build --arch=test --no-run";
};

TEST_F(NothingLost, ByFix) {
  write_make_arch({{"LAlib", ""}, {"LINKER", "g77"}});
  const std::string before = read("Make.test");
  must("hpl-doctor fix Make.test & hpl-doctor fix Make.test; wait $!");
  const std::string after = read("Make.test");
  EXPECT_EQ(must("ls"), "Make.test\nMake.test.orig\ntmp\n");

  for (const std::string& ending : endings("hpl-doctor fix Make.test", 150)) {
    must("rm -f Make.test*");
    write("Make.test", before);
    shell(ending);
    EXPECT_THAT(read("Make.test"), AnyOf(before, after)) << ending;
    must("hpl-doctor fix Make.test");
    EXPECT_EQ(read("Make.test"), after) << ending;
    EXPECT_EQ(read("Make.test.orig"), before) << ending;
  }
}

TEST_F(NothingLost, ByInit) {
  const std::string init = "hpl-doctor init --arch=test";
  EXPECT_EQ(must(sformat("for i in 1 2; do ({} >/dev/null && echo wrote || echo $?) & done | sort", init)),
            "2\nwrote\n");
  const std::string whole = read("Make.test");
  EXPECT_EQ(must("ls"), "Make.test\ntmp\n");

  for (const std::string& ending : endings(init, 120)) {
    must("rm -f Make.test*");
    shell(ending);
    if (!has("Make.test")) must(init);
    EXPECT_EQ(read("Make.test"), whole) << ending;
  }
}

TEST_F(NothingLost, ByABuildThatIsKilled) {
  build_old_program();
  const std::string file = read("Make.test");
  for (const std::string& ending : endings(build, 500)) {
    must("cp old-xhpl bin/test/xhpl");
    shell(ending);
    EXPECT_THAT(must("bin/test/xhpl"), HasSubstr("End of Tests")) << ending;
    must(build);
    EXPECT_THAT(must("bin/test/xhpl"), HasSubstr("FAILED")) << ending;
  }
  EXPECT_EQ(read("Make.test"), file);
  EXPECT_EQ(read("bin/test/HPL.dat"), "tuned");
}

TEST_F(NothingLost, ToTheCompilersOfAKilledBuild) {
  build_old_program();
  // The first compiler outlives its build, and writes rubbish over its object all through the next.
  write("cc", R"sh(#!/bin/sh
case "$*" in *" -c "*HPL_pdtest.c" -MD")
  if mkdir "$HOME/first" 2> /dev/null; then
    object=$PWD/HPL_pdtest.o
    kill -KILL "$(cat "$HOME/doctor")"
    while [ -e "$HOME/doctor" ]; do echo rubbish | tee "$object" > /dev/null 2>&1; done
    exit 1
  fi
esac
exec mpicc.mpich "$@"
)sh");
  must("mv cc mpicc; chmod +x mpicc");
  environment.set("HOME", folder());
  write_make_arch({{"CC", path("mpicc")}, {"HPL_OPTS", "-DSPOIL_THE_RESULT"}});
  EXPECT_EQ(shell("echo $$ > doctor; exec " + build).status, 128 + SIGKILL);
  const Outcome next = shell(build);
  must("rm doctor");
  EXPECT_EQ(next.status, 0) << next.output << next.errors;
  EXPECT_THAT(must("bin/test/xhpl"), HasSubstr("FAILED"));
}

TEST_F(NothingLost, OnAFullDisk) {
  if (shell("unshare -rm mount -t tmpfs none tmp").status != 0)
    GTEST_SKIP() << "no file system can be mounted";
  build_old_program();
  write("fill", R"sh(
mkdir disk; mount -t tmpfs -o size=2m none disk; cp -r src testing include makes Makefile Make.top disk; cd disk
fill() { rm -f filler; cat /dev/zero > filler 2> /dev/null || truncate -s -"$1"k filler; }
fill 0
if hpl-doctor init --arch=new || [ -n "$(ls | grep Make.new)" ]; then exit 1; fi
rm filler; hpl-doctor init --arch=new > /dev/null
cp ../Make.test .; mkdir -p bin/test
for room in 0 32 64 96 160 256 768; do
  cp ../old-xhpl bin/test/xhpl; rm -rf bin/test/.hpl-doctor
  fill $room
  if "$@" > ../log 2>&1; then echo built; else grep -q 'No space left' ../log || { cat ../log; exit 1; }; echo refused; fi
  rm filler
  bin/test/xhpl | grep -q 'End of Tests'
  "$@" > /dev/null
  bin/test/xhpl | grep -q FAILED
done
cmp Make.test ../Make.test
)sh");
  const std::string endings = must("unshare -rm sh -e fill " + build);
  EXPECT_THAT(endings, testing::AllOf(testing::StartsWith("refused"), testing::EndsWith("built\n")));
}

TEST_F(NothingLost, ByTwoBuildsAtOnce) {
  plant_tree();
  for (const char* second : {"", "--build-dir work"}) {
    must("rm -rf Make.test bin");
    const std::string printed =
        must(sformat("hpl-doctor build --arch=test --mpi mpich & "
                     "hpl-doctor build --arch=test --mpi mpich {}; wait $!",
                     second));
    EXPECT_THAT(printed, testing::ContainsRegex("smoke run PASSED.*smoke run PASSED"));
  }
}

TEST_F(NothingLost, InAFolderThatIsGivenAsBuildDir) {
  plant_tree();
  write_make_arch();
  const Strings names{"build.log", "fingerprint", "objects/mine.o", "smoke-run/HPL.dat"};
  for (const std::string& name : names) write(name, "mine");
  must("hpl-doctor build --arch=test --build-dir .");
  for (const std::string& name : names) EXPECT_EQ(read(name), "mine");
}

}  // namespace
}  // namespace tests
