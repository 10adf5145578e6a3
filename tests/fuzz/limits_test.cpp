// Input past a limit of docs/limits.md is refused by name. Input that would take hours if any step were
// quadratic is got through.
#include <gmock/gmock.h>
#include <sys/xattr.h>

#include <filesystem>

#include "hpl/dat/hpl_dat.h"
#include "linkcheck/elf/binary.h"
#include "linkcheck/load/loader_config.h"
#include "linkcheck/make/makefile.h"
#include "linkcheck/support/bytes.h"
#include "linkcheck/support/error.h"
#include "rules/log/explain_log.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

using testing::HasSubstr;

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

class Limit : public testing::Test, public Workspace {
 protected:
  void expect_refusal(Strings arguments, const std::string& cause) const {
    arguments.insert(arguments.begin(), HPL_DOCTOR_PROGRAM);
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome.output << outcome.errors;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }

  /// The value of X, or why there is none. A `$(shell)` prints its script.
  std::string evaluate(const std::string& text) const {
    write("main.mk", text);
    Sources sources;
    try {
      Makefile makefile(sources, {folder(), {}, {}, [](const std::string& script) { return script; }});
      makefile.read("main.mk");
      return makefile.value_of("X");
    } catch (const Error& error) {
      return error.what();
    }
  }

  /// Waits for the process whose number a script left in this file. One that nobody reaps has ended too.
  bool has_ended(const std::string& file) const {
    return shell(sformat("for try in $(seq 100); do grep -qs '^State:.[^Z]' /proc/{}/status || exit 0; sleep "
                         "0.1; done; false",
                         trim(read(file))))
               .status == 0;
  }
};

TEST_F(Limit, MakeFilesThatNeverEnd) {
  std::string doubling = "V0 = x\n";
  for (int i = 1; i < 60; ++i) doubling += sformat("V{} = $(V{})$(V{})\n", i, i - 1, i - 1);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"CC = $(LINKER)\nLINKER = $(CC)\n", "refers to itself"},
      {"include Make.test\n", "nest more than 200 deep"},
      {"F = $(call F)\nCC := $(call F)\n", "nest more than 200 deep"},
      {"F = $(eval $(value F))\n$(eval $(value F))\n", "nest more than 200 deep"},
      {doubling + "CC = $(V59)\n", "more than 16 MiB"},
      {"CC := x\n" + repeated("CC := $(CC) $(CC)\n", 60), "more than 16 MiB"},
      {"include /dev/zero\n", "larger than 256 MiB"},
      {"CC := $(shell yes)\n", "printed more than 256 MiB"}};
  for (const auto& [text, cause] : cases) {
    SCOPED_TRACE(text);
    write("Make.test", "ARCH = test\n" + text);
    expect_refusal({"check", "Make.test"}, cause);
  }
}

TEST_F(Limit, MakeFunctionsThatMultiplyTheirArguments) {
  const std::string lists =
      sformat("WORDS := {}\nLONG := {}\n", repeated("a ", 100'000), repeated("b", 1'000'000));
  for (const char* call :
       {"subst a,$(LONG),$(WORDS)", "patsubst a,$(LONG),$(WORDS)", "patsubst %,%$(LONG),$(WORDS)",
        "WORDS:a=$(LONG)", "addprefix $(LONG),$(WORDS)", "addsuffix $(LONG),$(WORDS)",
        "filter $(WORDS:a=%b),$(WORDS)", "foreach w,$(WORDS),$(LONG)", "foreach w,$(WORDS),$(shell $w)",
        "wildcard $(WORDS)"}) {
    EXPECT_THAT(evaluate(sformat("{}X := $({})\n", lists, call)).substr(0, 200),
                HasSubstr("more than 16 MiB"))
        << call;
  }
  EXPECT_THAT(evaluate(repeated("export ", 200'000) + "X = 1\n"), HasSubstr("more than 16 MiB"));
  EXPECT_THAT(evaluate("X := " + repeated("$(", 500'000) + repeated(")", 500'000)),
              HasSubstr("more than 16 MiB"));
}

TEST_F(Limit, LargeMakeFilesAreEvaluated) {
  EXPECT_EQ(
      evaluate(sformat("X := $(filter-out {},{} c)", repeated("a ", 200'000) + "b", repeated("b ", 200'000))),
      "c");
  EXPECT_EQ(evaluate("X := $(words " + repeated("a ", 100'000) + ")\nY = " + repeated("\\#", 500'000)),
            "100000");
  EXPECT_EQ(
      evaluate(sformat("X := $(findstring {}b,{})", repeated("a", 1'000'000), repeated("a", 2'000'000))), "");
}

/// Both at once, since each takes the full limit.
TEST_F(Limit, AShellOrACompilerThatHangs) {
  // A compiler may not write here, so the children are known by their program and not by a recorded number.
  write("hang", "#!/bin/sh\n" + path("sleep") + " 1000 &\nwait\n");
  write("Make.test", "ARCH = test\nCC := $(shell ./hang)\n");
  must("chmod +x hang; cp hang gcc; cp /bin/sleep .; echo 'int main(void) {}' | cc -c -xc - -o main.o");
  const Outcome both = shell(
      sformat("({0} check Make.test || echo status $?) & {0} check -- ./gcc main.o || echo status $?; wait",
              HPL_DOCTOR_PROGRAM));
  EXPECT_EQ(both.output, "status 2\nstatus 2\n");
  EXPECT_THAT(both.errors, HasSubstr("./hang` gave no answer in 30 s"));
  EXPECT_THAT(both.errors, testing::ContainsRegex("gcc .*` gave no answer in 30 s"));
  EXPECT_THAT(shell("readlink /proc/[0-9]*/exe || true").output, testing::Not(HasSubstr(path("sleep"))));
}

TEST_F(Limit, ChildrenThatLingerAreEnded) {
  const auto start = [&](const std::string& script) {
    return linkcheck::run({{"/bin/sh", "-c", script}, folder(), environment, std::chrono::seconds(2)});
  };
  EXPECT_TRUE(start("(trap '' TERM; exec sleep 1000) & echo $! > deaf; wait").timed_out);
  EXPECT_TRUE(has_ended("deaf"));
  EXPECT_EQ(start("sleep 1000 & echo $! > left; echo answer").output, "answer\n");
  EXPECT_TRUE(has_ended("left"));
}

TEST_F(Limit, LinkerScriptsThatNeverEnd) {
  for (int i = 0; i < 200; ++i) {
    write(sformat("libwide{}.so", i),
          i < 50 ? sformat("INPUT(-lwide{0} -lwide{0})", i + 1) : "/* The end. */");
    write(sformat("libdeep{}.so", i), sformat("INPUT(-ldeep{})", i + 1));
  }
  expect_refusal({"check", "--", "ld", "-L.", "-lwide0"}, "more than 100000 files");
  expect_refusal({"check", "--", "ld", "-L.", "-ldeep0"}, "more than 100 deep");
  write("groups", repeated("--start-group ", 101));
  expect_refusal({"check", "--", "ld", "@groups"}, "groups nest more than 100 deep");
}

TEST_F(Limit, APatternThatGoesRoundLinks) {
  must("for name in a b c d; do ln -s . $name; done");
  write("etc/ld.so.conf", "include " + repeated("/*", 30));
  FolderRoot root(folder());
  EXPECT_THAT([&] { configured_library_folders(root); },
              testing::ThrowsMessage<Error>(HasSubstr("more than 100000 paths")));
}

TEST_F(Limit, DeepFoldersInAnImage) {
  must(sformat("for top in $(seq 40); do tar -C /bin -rhf a.tar --transform \"s|^|$top/{}|\" true; done",
               repeated("d/", 2000)));
  EXPECT_THAT(run({HPL_DOCTOR_PROGRAM, "image", "a.tar"}).output, HasSubstr("40 ELF files"));
}

TEST_F(Limit, ASquashfsBlockThatClaimsToBeLarger) {
  if (!find_program("mksquashfs", environment)) GTEST_SKIP() << "mksquashfs is not installed";
  write("root/program", "#!/bin/sh\n");
  must("mksquashfs root a.sqsh -quiet -noI -noF; truncate -s 1M a.sqsh");
  expect_refusal({"image", "a.sqsh"}, "holds no ELF");
  constexpr std::size_t kFragmentTableField = 80;
  constexpr std::size_t kThirdByteOfLength = 12;
  std::string image = read("a.sqsh");
  image.at(little_endian(image, little_endian(image, kFragmentTableField, 8), 8) + kThirdByteOfLength) = 8;
  write("a.sqsh", image);
  expect_refusal({"image", "a.sqsh"}, "squashfs is truncated or damaged");
}

/// Under the sanitizers, a leak changes the exit status.
TEST_F(Limit, ASquashfsWithExtendedAttributes) {
  if (!find_program("mksquashfs", environment)) GTEST_SKIP() << "mksquashfs is not installed";
  write("root/program", "#!/bin/sh\n");
  if (setxattr(path("root/program").c_str(), "user.a", "b", 1, 0) != 0) GTEST_SKIP() << "no attributes here";
  must("mksquashfs root a.sqsh -quiet");
  expect_refusal({"image", "a.sqsh"}, "holds no ELF");
}

TEST_F(Limit, ACacheThatIsMostlyZeros) {
  std::string bytes = "glibc-ld.so.cache1.1\xff\xff\xff\xff";
  bytes.resize(std::size_t{64} << 20);
  EXPECT_EQ(LoaderCache(bytes).find("libf.so.1", host_target(), {}), "");
}

TEST_F(Limit, ANameThatDoublesWhenDemangled) {
  write("a.cpp",
        "template <class, class> struct P {};\n"
        "template <int n> struct N { using T = P<typename N<n - 1>::T, typename N<n - 1>::T>; };\n"
        "template <> struct N<0> { using T = int; };\n"
        "void f(N<DEPTH>::T*) {}\n");
  const auto name = [&](int depth) {
    return std::string(trim(must(sformat("g++ -c -DDEPTH={} a.cpp; nm -j a.o", depth))));
  };
  EXPECT_EQ(demangle(name(2)), "f(P<P<int, int>, P<int, int> >*)");
  const std::string huge = name(22);
  EXPECT_EQ(demangle(huge).size(), huge.size());
}

TEST_F(Limit, AFileThatShrinksWhileItIsRead) {
  write("library", repeated("x", 100'000));
  const MappedFile file(path("library"));
  write("library", "");
  EXPECT_EXIT(std::exit(file.bytes().back()), testing::ExitedWithCode(2), "a file shrank");
  EXPECT_FALSE(std::filesystem::exists(folder())) << "the process that ended left its scratch folder";
}

TEST_F(Limit, LongLogs) {
  const std::string message = "a.o: undefined reference to `dgemm_'\n";
  for (const char* filler : {"gcc ", "gcc a: ", "gcc \\\n", "' ", "undefined reference to "}) {
    EXPECT_THAT(rules::explain_log("log", repeated(filler, 30'000) + "x\n" + message).findings,
                testing::Contains(testing::Field(&rules::Finding::symbols, testing::Contains("dgemm_"))))
        << filler;
  }
}

TEST_F(Limit, WhatIsTooLargeForAnHplDat) {
  for (const std::string& text : {repeated("\n", 10'001), repeated("\r", 10'001), repeated("1 ", 600'000)}) {
    EXPECT_THAT(hpl::read_dat(text).errors.at(0).message, HasSubstr("1 MiB or 10000 lines"));
  }
}

}  // namespace
}  // namespace tests
