// The readers of an image's start-up scripts and of LZO, against the real shell and mksquashfs.
#include <gtest/gtest.h>

#include "linkcheck/image/image.h"
#include "linkcheck/image/lzo.h"
#include "linkcheck/image/start_script.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

std::string random_assignment(Dice& dice) {
  return dice.pick({"A=", "B=", "export C=", "export A=1 B="}) +
         dice.pick({"x", "", "\"$A:$B\"", "'$A; fi'", "${C}y", "${A:-d}", "${B-d}", "\"${C:+$C:}z\"",
                    "${A+\"s t\"}", "${C:=e}", "\"a\\\"\\q\"", "a\\ b", "x#y", "\"1\n2\""});
}

std::string random_statement(Dice& dice, int depth) {
  const auto inner = [&] { return random_statement(dice, depth + 1) + dice.pick({"; ", "\n", " # it's\n"}); };
  const auto condition = [&] {
    return dice.pick({"[ -z \"$A\" ]", "test -n \"${B:-}\"", "[ \"$A\" = x ]", "[ ! -d /usr ]",
                      "[ -e /absent ]", "! false"});
  };
  switch (depth > 1 ? 0 : dice.below(9)) {
    case 1:
      return "unset " + dice.pick({"A", "B C"});
    case 2:
      return sformat("if {}; then {} fi", condition(), inner());
    case 3:
      return sformat("if {}\nthen {} elif {}; then {} else {} fi", condition(), inner(), condition(), inner(),
                     inner());
    case 4:
      return condition() + dice.pick({" && ", " || "}) + random_assignment(dice);
    case 5:
      return sformat("unused() {{ {} }}", inner());
    default:
      return random_assignment(dice);
  }
}

TEST(StartScriptOracle, AgreesWithTheRealShell) {
  Dice dice(static_cast<std::uint32_t>(setting("ORACLE_SEED", 1)));
  FolderRoot root;
  for (int count = setting("ORACLE_CASES", 300); count > 0; --count) {
    std::string script;
    for (int lines = dice.between(1, 6); lines > 0; --lines) script += random_statement(dice, 0) + '\n';
    Environment followed;
    follow_start_script(script, root, followed);
    std::string values;
    for (const char* name : {"A", "B", "C"})
      values += (followed.has(name) ? followed.get(name) : "unset") + '|';
    ASSERT_EQ(
        values,
        ask({{"/bin/sh", "-c", script + R"(printf '%s|' "${A-unset}" "${B-unset}" "${C-unset}")"}}).output)
        << script;
  }
}

TEST(LzoOracle, UnpacksWhatMksquashfsPacks) {
  const Workspace workspace;
  if (!find_program("mksquashfs", workspace.environment)) GTEST_SKIP() << "mksquashfs is not installed";
  workspace.must("mkdir root; cp /bin/sh root/program; head -c 3000 /dev/zero >> root/program");
  for (const char* algorithm : {"lzo1x_1", "lzo1x_999"}) {
    workspace.must(sformat("mksquashfs root image -noappend -quiet -comp lzo -Xalgorithm {}", algorithm));
    EXPECT_TRUE(open_image({.path = workspace.path("image")}).make_root()->read_text("/program") ==
                workspace.read("root/program"))
        << algorithm;
  }
}

TEST(LzoOracle, DamagedInputStaysWithinItsBuffers) {
  Dice dice(1);
  int unpacked = 0;
  for (int count = 0; count < 20'000; ++count) {
    std::vector<unsigned char> input(static_cast<std::size_t>(dice.below(12)));
    for (unsigned char& byte : input)
      byte = static_cast<unsigned char>(dice.below(dice.percent(50) ? 24 : 256));
    append(input, {0x11, 0, 0});
    std::vector<unsigned char> output(static_cast<std::size_t>(dice.below(40)));
    const std::optional<std::size_t> size = unpack_lzo(input, output);
    ASSERT_LE(size.value_or(0), output.size());
    unpacked += size.value_or(0) > 0 ? 1 : 0;
  }
  EXPECT_GT(unpacked, 0);
}

}  // namespace
}  // namespace tests
