// Seeded properties: links, installs and make files with two or three faults at once, judged by the real
// tools. The status is that of the real tools; findings never outnumber the faults; `fix` ends in something
// that works; and nothing of the user's is lost on the way.
#include <set>

#include "tests/cases/case.h"

namespace tests {
namespace {

/// One way to go wrong, or none. `words` go on the link line.
struct Variant {
  std::string words;
  std::string library_path;
  Settings settings;
};
/// A library or setting: its healthy form first, then its faults.
using Part = std::vector<Variant>;

struct Draw : Variant {
  int faults = 0;
};

class StackedFaults : public Case {
 protected:
  StackedFaults() {
    object("main.o", "int uses(void); int main(void) { return uses(); }");
    object("uses.o",
           "double cbrt(double), ddot_(); volatile double zero; int uses(void) { int n = 1, pivot, info; "
           "double a = 2, b = 4; dgesv_(&n, &n, &a, &n, &pivot, &b, &n, &info); "
           "return ring_a() + shared() + twin_p() + (int)cbrt(zero) + (b != 2); }");
    archive("ring/libringa.a", {"int ring_a(void) { return ring_b(); }", "int ring_c(void) { return 0; }"});
    archive("ring/libringb.a", {"int ring_b(void) { return ring_c(); }"});
    library("site/lib64/libinner.so.1", "int inner(void) { return 0; }");
    library("site/lib64/libshared.so", "int shared(void) { return inner(); }",
            "site/lib64/libinner.so.1 -Wl,-rpath,'$ORIGIN'");
    library("site/lib/libshared.so", "int shared(void) { return 0; }", "-m32 -nostdlib");
    plant_twins();
    must("rm *.source ring/*.member*");
  }

  std::string run_path(const std::string& name) const { return " -Wl,-rpath," + path(name); }
  std::string search() const { return sformat("--search {} --search {}", path("ring"), path("site/lib64")); }

  Part blas(Dice& dice) const {
    const std::string mkl = install_named_by("TEST_MKL");
    if (mkl.empty() || dice.percent(50))
      return {{"-lopenblas"}, {""}, {"\u2013lopenblas"}, {"/absent/libopenblas.so"}};
    const std::string folder = sformat("-L{}/lib ", mkl);
    if (dice.percent(50)) {
      const std::string parts = folder + "-lmkl_intel_lp64 -lmkl_sequential -lmkl_core";
      const std::string whole = "-Wl,--push-state,--no-as-needed " + parts + " -Wl,--pop-state";
      return {{sformat("{} -Wl,-rpath,{}/lib", whole, mkl)}, {whole}};
    }
    Strings archives;
    for (const char* name : {"intel_lp64", "sequential", "core"})
      archives.push_back(sformat("{}/lib/libmkl_{}.a", mkl, name));
    dice.shuffle(archives);
    return {{sformat("-Wl,--start-group {} -Wl,--end-group", join(archives))}, {join(archives)}};
  }

  std::vector<Part> libraries(Dice& dice) const {
    const std::string ring = "-L" + path("ring");
    const std::string shared = sformat("-L{} -lshared", path("site/lib64"));
    const std::string twins = sformat("-L{} -lucp", path("new"));
    return {{{ring + " -Wl,--start-group -lringa -lringb -Wl,--end-group"},
             {ring + " -lringa -lringb"},
             {ring + " -lringb -lringa"},
             {"-Wl,--start-group -lringa -lringb -Wl,--end-group"}},
            {{shared + run_path("site/lib64")}, {shared}, {""}, {sformat("-L{} -lshared", path("site/lib"))}},
            {{twins, path("new")}, {twins, path("old")}, {twins}},
            blas(dice),
            {{"-O1"}, {"-qopenmp"}, {"-lg2c"}}};
  }

  /// The parts in a random order, two or three of them faulty; now and then, none.
  Draw draw(Dice& dice, std::vector<Part> parts) {
    dice.shuffle(parts);
    Draw drawn;
    drawn.faults = dice.percent(15) ? 0 : dice.between(2, 3);
    std::vector<Variant> chosen;
    for (const Part& part : parts) {
      const bool faulty = static_cast<int>(chosen.size()) < drawn.faults;
      chosen.push_back(part[faulty ? 1 + static_cast<std::size_t>(dice.below(part.size() - 1)) : 0]);
    }
    dice.shuffle(chosen);
    for (Variant& variant : chosen) {
      drawn.words += " " + variant.words;
      drawn.library_path += variant.library_path;
      drawn.settings.merge(variant.settings);
    }
    environment.set("LD_LIBRARY_PATH", drawn.library_path);
    return drawn;
  }

  /// Checks the subject, whose real outcome is known, and sees that nothing has changed.
  void expect_verdict(const std::string& subject, bool works, int faults) const {
    const std::string before = snapshot();
    const Diagnosis diagnosis = doctor(sformat("check {} {}", search(), subject));
    EXPECT_EQ(snapshot(), before);
    EXPECT_EQ(diagnosis.status, works ? 0 : 1) << diagnosis.text;
    EXPECT_LE(std::ssize(split_blanks(diagnosis.faults())), faults) << diagnosis.text;
  }

  static std::vector<Dice> seeded(int cases) {
    std::vector<Dice> all;
    cases = setting("PROPERTY_CASES", cases);
    all.reserve(static_cast<std::size_t>(cases));
    for (int index = 0; index < cases; ++index)
      all.emplace_back(static_cast<std::uint32_t>(setting("PROPERTY_SEED", 1) + index));
    return all;
  }

  /// The checksums of all that the files hold.
  std::set<std::string> contents() const {
    const Strings sums = split_blanks(must("find . -type f -exec sha1sum {} + | cut -c1-40"));
    return {sums.begin(), sums.end()};
  }
};

TEST_F(StackedFaults, InALinkCommand) {
  for (Dice& dice : seeded(20)) {
    const Draw drawn = draw(dice, libraries(dice));
    const std::string command = "gcc main.o uses.o" + drawn.words + " -lm";
    SCOPED_TRACE(sformat("LD_LIBRARY_PATH={} {}", drawn.library_path, command));
    const bool works = link_and_start(command).status == 0;
    must("rm -f a.out");
    expect_verdict("-- " + command, works, drawn.faults);

    const std::string before = snapshot();
    const Outcome fixed = shell(sformat("hpl-doctor fix {} -- {}", search(), command));
    EXPECT_EQ(snapshot(), before);
    ASSERT_EQ(fixed.status, 0) << fixed.errors;
    const Outcome mended = link_and_start(std::string(trim(fixed.output)));
    ASSERT_EQ(mended.status, 0) << fixed.output << mended.errors;
  }
}

TEST_F(StackedFaults, InAnInstall) {
  const std::string mkl = install_named_by("TEST_MKL");
  const std::string blas =
      mkl.empty() ? "-lopenblas"
                  : sformat("-L{}/lib -Wl,--no-as-needed -lmkl_intel_lp64 -lmkl_sequential -lmkl_core", mkl);
  must(
      "gcc main.o uses.o -Lring -lringa -lringb -lringa -Lsite/lib64 -lshared -Lnew -lucp "
      "-Wl,-rpath-link,new "
      "-Wl,-rpath,'$ORIGIN/lib:$ORIGIN/blas' " +
      blas + " -lm");
  library("other/libshared.so", "int renamed(void) { return 0; }");
  // The words are a script that damages the install.
  const std::vector<Part> parts{
      {{"true"}, {"chmod -x a.out"}},
      {{"true"},
       {"rm lib/libshared.so"},
       {"cp ../other/libshared.so lib"},
       {"cp ../site/lib/libshared.so lib"},
       {"truncate -s 2000 lib/libshared.so"}},
      {{"true"}, {"rm lib/libinner.so.1"}, {"mkdir lib/deep && mv lib/libinner.so.1 lib/deep"}},
      {{"true", path("new")},
       {"true", path("install/mixed") + ":" + path("new")},
       {"true", path("old")},
       {"true"}},
      {{"true"}, {"rm -f blas"}}};
  for (Dice& dice : seeded(25)) {
    std::vector<Part> scripts = parts;
    for (Part& part : scripts) {
      for (Variant& variant : part) variant.words += ";";
    }
    const Draw drawn = draw(dice, scripts);
    SCOPED_TRACE(sformat("LD_LIBRARY_PATH={} {}", drawn.library_path, drawn.words));
    must(
        sformat("rm -rf install; mkdir -p install/mixed; cd install; cp ../a.out .; cp -r ../site/lib64 lib; "
                "cp ../old/libuct.so.9 mixed; ln -s '{}/lib' blas; {}",
                mkl, drawn.words));
    const Outcome real = shell("MKL_THREADING_LAYER=sequential LD_BIND_NOW=1 install/a.out");
    SCOPED_TRACE(real.output + real.errors);
    expect_verdict("install/a.out", real.status == 0, drawn.faults);
  }
}

TEST_F(StackedFaults, InAMakeArch) {
  plant_tree();
  const std::vector<Part> settings{
      {{}, {.settings = {{"TOPdir", "/absent/hpl"}}}, {.settings = {{"ARCH", "test "}}}},
      {{}, {.settings = {{"LINKER", "g77"}}}, {.settings = {{"MPlib", "/absent/lib/libmpich.a"}}}},
      {{},
       {.settings = {{"CCNOOPT", "$(HPL_DEFS) -Ofast"}}},
       {.settings = {{"HPLlib", "/absent/libhpl.a"}}}}};
  const std::string clean = "rm -rf src/*/test testing/*/test lib bin Make.test.orig*";
  for (Dice& dice : seeded(15)) {
    std::vector<Part> parts = libraries(dice);
    append(parts, settings);
    Draw drawn = draw(dice, parts);
    drawn.settings["LAlib"] = path("uses.o") + drawn.words + " -lm";
    must(clean);
    write_make_arch(drawn.settings);
    SCOPED_TRACE(sformat("LD_LIBRARY_PATH={}\n{}", drawn.library_path, read("Make.test")));
    const bool works = make_and_run().contains("PASSED");
    must(clean + "; rm make.log");
    expect_verdict("Make.test", works, drawn.faults);

    // Half of the users have tried make first, and have files of their own among what it left.
    write("lib/test/notes", "mine");
    write("src/blas/test/mine.o", "mine too");
    const std::set<std::string> originals = contents();
    if (dice.percent(50)) make_and_run();
    const Diagnosis fixed = doctor("fix Make.test " + search());
    EXPECT_THAT(contents(), testing::IsSupersetOf(originals));
    ASSERT_EQ(fixed.status, 0) << fixed.text;
    ASSERT_THAT(make_and_run(), HasSubstr("PASSED")) << read("Make.test");
  }
}

}  // namespace
}  // namespace tests
