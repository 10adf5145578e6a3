// `check DIR` beside the real CMake, with make and with Ninja.
#include "tests/cases/case.h"

namespace tests {
namespace {

class CMakeProject : public Case, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    NEEDS("cmake");
    NEEDS(GetParam());
    write("app.c", "int f(void); int main(void) { return f(); }");
    write("sub/f.c", "double cbrt(double); volatile double x; int f(void) { return (int)cbrt(x); }");
  }

  /// `lines` start at line 4.
  void configure(const std::string& lines) const {
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 4.4)\nproject(p C)\nadd_executable(app app.c)\n" + lines);
    must(sformat("cmake -B out -G '{}'", GetParam() == std::string("ninja") ? "Ninja" : "Unix Makefiles"));
  }

  Diagnosis check_folder(const std::string& options = "") const {
    const std::string before = snapshot();
    Diagnosis diagnosis = doctor("check out " + options);
    EXPECT_EQ(snapshot(), before);
    return diagnosis;
  }

  bool works() const { return shell("cmake --build out; out/app").status == 0; }
};

TEST_P(CMakeProject, ALibraryThatIsDroppedOrMoved) {
  write("sub/CMakeLists.txt", "add_library(f STATIC f.c)\n");
  configure("add_subdirectory(sub)\ntarget_link_libraries(app PRIVATE f)\n");
  const Diagnosis dropped = check_folder();
  EXPECT_EQ(dropped.faults(), "missing-library");
  EXPECT_EQ(dropped["missing-library"].line, 5);
  EXPECT_THAT(dropped.text, HasSubstr("add `-lm` to target_link_libraries(app ...)"));
  EXPECT_FALSE(works());

  configure("add_subdirectory(sub)\ntarget_link_libraries(app PRIVATE f -lm)\n");
  EXPECT_EQ(check_folder().status, 0);
  EXPECT_TRUE(works());

  library("old/libmoved.so", "int moved;");
  configure(
      "add_subdirectory(sub)\nfind_library(MOVED_LIBRARY moved PATHS old)\n"
      "target_link_libraries(app PRIVATE f m\n  ${MOVED_LIBRARY})\n");
  must("mv old new");
  const Diagnosis moved = check_folder("--search new");
  EXPECT_EQ(moved.faults(), "path-missing");
  EXPECT_EQ(moved["path-missing"].line, 7);
  EXPECT_FALSE(works());
  must(std::string(between(moved.text, "in CMake, run `", "`")));
  EXPECT_TRUE(works());
}

TEST_P(CMakeProject, AHealthyOneIsCleanUntilItsListChanges) {
  write("sub/CMakeLists.txt",
        "file(GLOB sources CONFIGURE_DEPENDS *.c)\nadd_library(f SHARED ${sources})\n"
        "set_target_properties(f PROPERTIES VERSION 1.2 SOVERSION 1)\ntarget_link_libraries(f PRIVATE m)\n");
  configure(
      "add_subdirectory(sub)\ntarget_link_libraries(app f)\nadd_executable(extra EXCLUDE_FROM_ALL app.c)\n");
  const Diagnosis unbuilt = check_folder();
  EXPECT_EQ(unbuilt.status, 0) << unbuilt.text;
  EXPECT_THAT(unbuilt.text, HasSubstr("checked 2 links"));
  EXPECT_EQ(check_folder("--target extra").status, 1);
  EXPECT_TRUE(works());
  EXPECT_EQ(check_folder().status, 0);
  must("touch -d tomorrow sub/CMakeLists.txt");
  const Diagnosis stale = check_folder();
  EXPECT_EQ(stale.status, 2);
  EXPECT_THAT(stale.text, HasSubstr("run CMake again"));
}

INSTANTIATE_TEST_SUITE_P(Generators, CMakeProject, testing::Values("make", "ninja"));

}  // namespace
}  // namespace tests
