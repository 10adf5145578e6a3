// Files as people save them, folders as people name them, and the locale that they work in.

#include "linkcheck/machine/folders.h"
#include "tests/cases/case.h"
#include "tool/run/hpl_files.h"

namespace tests {
namespace {

using testing::AllOf;
using Ordinary = Case;

std::vector<std::pair<std::string, std::string>> as_saved(const std::string& text) {
  return {{"CRLF", replace_all(text, "\n", "\r\n")},
          {"BOM", "\xEF\xBB\xBF" + text},
          {"tabs", replace_all(replace_all(text, "   ", "\t"), " = ", "\t=\t")},
          {"Latin-1", std::string(text).insert(text.find('\n'), " caf\xe9 \xb5")},
          {"no final newline", text.substr(0, text.size() - 1)}};
}

TEST_F(Ordinary, AMakeArchHoweverItIsSaved) {
  plant_tree();
  write_make_arch({{"LAlib", "-lm \\\n  -lpthread"}, {"LINKER", "g77"}, {"RANLIB", "/absent/ranlib"}});
  const std::string clean = read("Make.test");
  const auto diagnose = [&] {
    Strings lines;
    for (const Reported& finding : doctor("check Make.test").findings)
      lines.push_back(sformat("{} {} {}", finding.line, finding.message, finding.fix));
    return lines;
  };
  const Strings expected = diagnose();
  ASSERT_GE(expected.size(), 3U);
  for (const auto& [form, text] : as_saved(clean)) {
    SCOPED_TRACE(form);
    must("rm -rf src/*/test testing/*/test lib bin");
    write("Make.test", text);
    EXPECT_EQ(diagnose(), expected);
    EXPECT_THAT(must("hpl-doctor build --arch=test"), HasSubstr("smoke run PASSED"));
    must("rm -r bin; hpl-doctor fix Make.test");
    EXPECT_THAT(make_and_run(), HasSubstr("PASSED"));
  }
}

TEST_F(Ordinary, AnHplDatHoweverItIsSaved) {
  plant_tree();
  write_make_arch();
  for (const auto& [form, text] : as_saved(tool::hpl_dat_for({1000, 128, 1, 3}))) {
    SCOPED_TRACE(form);
    write("my HPL's.dat", text);
    EXPECT_EQ(doctor("check my*.dat --fail-on warning").status, 0);
    EXPECT_EQ(doctor("check my*.dat --ranks 2")["hpl-dat"].line, 11);
    EXPECT_THAT(must("hpl-doctor run --arch=test --here --dry-run --dat my*.dat"), HasSubstr("-n 3"));
  }
}

TEST_F(Ordinary, TheLocaleChangesNothing) {
  plant_tree();
  write_make_arch({{"CCFLAGS", "$(HPL_DEFS) -O1 -qopenmp"}});
  need_magma_when_optimised();
  const auto reports = [&] {
    return shell(
               "hpl-doctor check Make.test || hpl-doctor build --arch=test || cat "
               "bin/test/.hpl-doctor/build.log")
        .output;
  };
  const std::string messages = "undefined reference to `magma_init'";
  const std::string in_c = reports();
  ASSERT_THAT(in_c, AllOf(HasSubstr("does not take `-qopenmp`"), HasSubstr("MAGMA"), HasSubstr(messages)));
  // GCC's quotes change with this alone; the language does too where the tools' catalogues are installed.
  environment.set("LC_ALL", "C.UTF-8");
  environment.set("LANGUAGE", "fr");
  const std::string in_french = reports();
  EXPECT_EQ(between(in_french, "Make.test", "failed: "), between(in_c, "Make.test", "failed: "));
  EXPECT_THAT(in_french, HasSubstr(messages));
}

TEST_F(Ordinary, PatchTakesTheDiffOfAFileInAFolderWithABlank) {
  write_make_arch({{"LAlib", ""}});
  must("mkdir 'my hpl'; mv Make.test my*; hpl-doctor fix --diff my*/Make.test | patch -t -p0");
  EXPECT_THAT(read("my hpl/Make.test"), HasSubstr("-lopenblas"));
}

struct FolderName {
  const char* name;
  const char* faults;  ///< Of a file that has the name unquoted in TOPdir and LAlib.
};

void PrintTo(const FolderName& folder, std::ostream* out) { *out << folder.name; }

/// The tree, a BLAS, the build folder and TMPDIR all lie in a folder of this name.
class OddFolder : public Case, public testing::WithParamInterface<FolderName> {
 protected:
  OddFolder() {
    plant_tree();
    write_make_arch();
    environment.set("ODD", odd);
    must(R"(files=$(ls); mkdir -p "$ODD/tree" "$ODD/tmp" "$ODD/blas/lib"; mv $files "$ODD/tree")");
    // Longer by a byte, so that it is not taken for the system's copy.
    must(sformat(R"(cd "$ODD/blas/lib"; cp -L {}/libopenblas.so.0 .; echo >> libopenblas.so.0;)"
                 "ln -s libopenblas.so.0 libopenblas.so",
                 system_libraries()));
    environment.set("TMPDIR", odd + "/tmp");
  }

  std::string in_tree(const std::string& script) const { return must("cd \"$ODD/tree\"; " + script); }

  void expect_own_blas() const {
    EXPECT_THAT(in_tree("ldd bin/test/xhpl"), HasSubstr(odd + "/blas/lib/libopenblas"));
  }

  void expect_plain_make_to_work() const {
    in_tree("hpl-doctor check --fail-on warning Make.test; rm -rf bin lib */*/test; make arch=test");
    EXPECT_THAT(in_tree("bin/test/xhpl"), HasSubstr("PASSED"));
    expect_own_blas();
  }

  const std::string odd = path(GetParam().name);
};

TEST_P(OddFolder, InitBuildAndRun) {
  for (const std::string mpi : {"openmpi", "mpich"}) {
    in_tree(R"(rm Make.test; hpl-doctor init --arch=test --blas "$ODD/blas" --mpi )" + mpi);
    EXPECT_THAT(in_tree(R"(hpl-doctor build --arch=test --build-dir "$ODD/work")"),
                HasSubstr("smoke run PASSED"));
    expect_own_blas();
  }
  // The batch script is run from elsewhere, as Slurm may.
  write("job",
        in_tree(R"(hpl-doctor run --arch=test --build-dir "$ODD/work" --here --ranks 1 --dry-run --sbatch)"));
  const Strings printed = split(must("sh job"), '\n');
  const std::string* launch =
      find_first(printed, [](const std::string& line) { return line.contains(" env "); });
  ASSERT_NE(launch, nullptr);
  EXPECT_THAT(must(*launch), HasSubstr("PASSED"));
  expect_plain_make_to_work();
}

TEST_P(OddFolder, AsASysroot) {
  must(R"(mkdir -p "$ODD/opt/blas")");
  FolderRoot root;
  EXPECT_THAT(linkcheck::install_prefixes(root, {}, odd), testing::Contains(odd + "/opt/blas"));
}

TEST_P(OddFolder, PathsThatAreWrittenAsTheyAre) {
  // make's own two signs must be escaped for there to be a path at all.
  const std::string written = replace_all(replace_all(odd, "$", "$$"), "#", "\\#");
  environment.set("BLAS_HOME", replace_all(odd, "$", "$$") + "/blas");
  const std::string libraries = "-L{0}/lib -Xlinker -rpath -Xlinker {0}/lib -lopenblas";
  for (const std::string& home : {written + "/blas", std::string("$(LAdir)"), std::string("$(BLAS_HOME)")}) {
    write_make_arch({{"TOPdir", written + "/tree"},
                     {"LAdir", written + "/blas"},
                     {"LAlib", replace_all(libraries, "{0}", home)}});
    SCOPED_TRACE(read("Make.test"));
    in_tree("mv ../../Make.test .; rm -rf bin lib */*/test");
    const std::string faults = doctor("check \"$ODD/tree/Make.test\"").faults();
    EXPECT_EQ(faults, GetParam().faults);
    in_tree("hpl-doctor fix Make.test");
    expect_plain_make_to_work();
  }
}

INSTANTIATE_TEST_SUITE_P(Names, OddFolder,
                         testing::ValuesIn(std::vector<FolderName>{
                             {"my hpl (1)", "stray-character topdir-wrong"},
                             {"o'neil \"b\" a\\b;&", "stray-character topdir-wrong"},
                             {"a$b#c", "stray-character topdir-wrong"},
                             {"N=1,x%[c]*", "topdir-wrong"},
                             {"é日本’s", ""}}));

}  // namespace
}  // namespace tests
