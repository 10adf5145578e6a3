// `check` does no more to a project than `make -n` would, and its compilers write nothing among the user's
// files.
#include <linux/landlock.h>
#include <sys/syscall.h>

#include "tests/cases/case.h"

namespace tests {
namespace {

class CheckChangesNothing : public Case {
 protected:
  CheckChangesNothing() {
    write("m.c", "double cbrt(double); volatile double x; int main(void) { return cbrt(x); }");
  }

  Diagnosis check(const std::string& arguments) const {
    const std::string before = snapshot();
    Diagnosis diagnosis = doctor("check " + arguments);
    EXPECT_EQ(snapshot(), before) << arguments;
    return diagnosis;
  }
};

TEST_F(CheckChangesNothing, InAProjectThatIsUpToDate) {
  write("Makefile",
        "all: deps.stamp\n\t$(MAKE) -C sub\ndeps.stamp:\n\trm -rf deps && $(MAKE) -C sub && touch $@\n");
  write("sub/Makefile",
        "include config.mk\napp: m.o\n\t$(CC) -o $@ $^ $(LIBS)\nm.o: ../m.c\n\t$(CC) -c $<\n"
        "config.mk:\n\techo 'LIBS = -lm' > $@\n");
  must("make");
  write("deps/mine", "precious");
  write("sub/config.mk", "LIBS = -lm # edited by hand\n");
  EXPECT_THAT(check("Makefile").text, HasSubstr("cc -o app m.o -lm"));
  write("sub/config.mk", "LIBS =\n");
  EXPECT_EQ(check("Makefile").faults(), "missing-library");
}

TEST_F(CheckChangesNothing, AndStillSeesTheLinksThatMakeWouldPrint) {
  write("Makefile", R"(LIBS := $(shell echo -lm)
define link
	@echo linking $@
	+$(CC) $(LDFLAGS) -o $@ \
	  $^ $(LIBS)
endef
all: LDFLAGS += -g
all: private LIBS = -labsent
all: one out/two three
t%: LDLIBS += -lm
one: LIBS += -ldl
one: m.o
	$(link)
out/%: m.o | out
	cd $(@D) && $(CC) -DNAME=$* -o $(@F) ../$< `echo -lm`
out:
	mkdir $@
three: three.o
three.o: m.c
	$(CC) -c $< -o $@
)");
  must("make; ./one; out/two; ./three");
  const Diagnosis diagnosis = check("Makefile");
  EXPECT_EQ(diagnosis.status, 0) << diagnosis.text;
  for (const char* link :
       {"cc -g -o one m.o -lm -ldl", "cc -DNAME=two -o two ../m.o -lm", "cc -g three.o -lm -o three"})
    EXPECT_THAT(diagnosis.text, HasSubstr(link));
}

TEST_F(CheckChangesNothing, WithBackticksThatServeNoCompiler) {
  write("Makefile", "app: m.c\n\tnumber=`echo 1 >> builds`; cc m.c -o app `echo -lm`\n");
  EXPECT_EQ(check("Makefile").status, 0);
}

TEST_F(CheckChangesNothing, WhateverFilesTheFlagsName) {
  for (const std::string flags :
       {"-Wp,-MD,mine -Wa,-adhln=mine", "-Wp,-DX,-MMD,mine,-MP", "-Xpreprocessor -MD -Xpreprocessor mine",
        "-Xassembler -al=mine", "-Wa,--MD,mine", "-aux-info mine", "-O2 -fopt-info-all=mine",
        "-fdump-tree-original=mine", "-time=mine", "-MD -MF mine", "-save-temps",
        "-fstack-usage -dumpbase ./x"}) {
    write("mine", "precious");
    EXPECT_EQ(check("-- gcc m.c -lm " + flags).status, 0) << flags;
    write_make_arch({{"CCFLAGS", "$(HPL_DEFS) " + flags}});
    EXPECT_EQ(check("Make.test").status, 0) << flags;
    const std::string before = snapshot();
    must("gcc m.c -lm -o /dev/null " + flags + " || true");
    EXPECT_NE(snapshot(), before) << flags << " writes nothing";
  }
  environment.set("DEPENDENCIES_OUTPUT", "mine");
  EXPECT_EQ(check("-- gcc m.c -lm").status, 0);
}

TEST_F(CheckChangesNothing, EvenWithACompilerThatWritesOfItsOwnAccord) {
  if (syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0)
    GTEST_SKIP() << "this kernel has no Landlock";
  write("mine", "precious");
  write("site-gcc",
        "#!/bin/sh\ncase \"$*\" in *m.c*) echo \"$@\" > mine; rm -f m.c;; esac 2> /dev/null\nexec gcc "
        "\"$@\"\n");
  must("chmod +x site-gcc");
  EXPECT_EQ(check("-- ./site-gcc m.c -lm").status, 0);
}

}  // namespace
}  // namespace tests
