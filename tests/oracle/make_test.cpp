// Generated make files, evaluated here and by GNU make. Both must refuse the file, or agree on every byte of
// every variable.
#include <gtest/gtest.h>

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/make/makefile.h"
#include "linkcheck/support/error.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

Strings variable_names() { return {"A", "B", "C", "D", "E", "FROM_ENV", "FROM_ARGUMENT"}; }

class MakeGenerator {
 public:
  explicit MakeGenerator(std::uint32_t seed) : dice_(seed) {}

  std::string file(bool may_include) {
    std::string text;
    for (int count = dice_.between(2, 8); count > 0; --count) text += statement(2, may_include);
    if (dice_.percent(10)) text = replace_all(text, "\n", "\r\n");
    return dice_.percent(5) ? "\xEF\xBB\xBF" + text : text;
  }

 private:
  std::string name() { return dice_.pick(variable_names()); }
  std::string blanks() { return dice_.pick({"", " ", " ", "  ", "\t"}); }

  std::string function(int depth) {
    const Strings shapes{"subst .c,.o,@",
                         "subst @,@,@",
                         "patsubst %.c,%.o,@",
                         "patsubst @,@,@",
                         "strip @",
                         "findstring @,@",
                         "filter %.c -l%,@",
                         "filter-out @,@",
                         "sort @",
                         "word 2,@",
                         "wordlist 2,3,@",
                         "words @",
                         "firstword @",
                         "lastword @",
                         "dir @",
                         "notdir @",
                         "suffix @",
                         "basename @",
                         "addsuffix .x,@",
                         "addprefix @,@",
                         "join @,@",
                         "if @,@,@",
                         "if @,@",
                         "or @,@",
                         "and @,@",
                         "foreach w,@,<$w @>",
                         "call " + name() + ",@,@",
                         "origin " + name(),
                         "flavor " + name(),
                         "value " + name(),
                         "abspath @",
                         "wildcard *.mk",
                         "realpath . absent",
                         "shell printf 'a\\nb\\n\\n'",
                         "word 0,@"};
    std::string text;
    for (const char c : dice_.pick(shapes)) text += c == '@' ? value(depth - 1) : std::string(1, c);
    return dice_.percent(85) ? "$(" + text + ")" : "${" + text + "}";
  }

  std::string piece(int depth) {
    const int kind = dice_.below(100);
    if (kind < 50 || depth == 0)
      return dice_.pick({"a.c", "dir/b.c", "-lm", "-L/opt/x", "lib.a", "x", "%", "%.c", "$$HOME", "\\#",
                         "a=b", "$(1)", "../up/"});
    if (kind < 62)
      return dice_.pick({"$(" + name() + ")", "${" + name() + "}", "$" + dice_.pick({"A", "B"})});
    if (kind < 66) return "$(" + name() + dice_.pick({":.c=.o", ":%.c=%", ":x="}) + ")";
    if (kind < 72) return blanks() + "\\\n" + blanks();
    return function(depth);
  }

  std::string value(int depth) {
    std::string text;
    for (int count = dice_.below(4); count > 0; --count) text += piece(depth) + blanks();
    return text;
  }

  std::string test() {
    if (dice_.percent(40)) return dice_.pick({"ifdef ", "ifndef "}) + name();
    const std::string left = value(1);
    const std::string right = dice_.percent(40) ? left : value(1);
    const std::string keyword = dice_.pick({"ifeq ", "ifneq "});
    return keyword + (dice_.percent(80) ? sformat("({},{}{})", left, blanks(), right)
                                        : sformat("\"{}\" \"{}\"", left, right));
  }

  std::string statement(int depth, bool may_include) {
    const int kind = dice_.below(100);
    if (kind < 14 && depth > 0) {
      std::string text = test() + "\n";
      text += statement(depth - 1, may_include);
      if (dice_.percent(30)) text += "else " + test() + "\n";
      if (dice_.percent(50)) text += "else # otherwise\n";
      text += statement(depth - 1, may_include);
      return text + (dice_.percent(98) ? "endif\n" : "");
    }
    if (kind < 19 && may_include)
      return dice_.pick({"include other.mk\n", "-include absent.mk\n", "sinclude other.mk\n"});
    if (kind < 23)
      return sformat("define {}{}\n{}\n{}\nendef\n", name(), dice_.pick({"", " =", " :=", " +="}), value(1),
                     value(1));
    if (kind < 26)
      return dice_.pick({"undefine ", "override undefine ", "export ", "unexport "}) + name() + "\n";
    if (kind < 30)
      return dice_.pick({"# a comment \\\nA = hidden\n", "\n", "rule:\n\tA = in a recipe\n",
                         "$(eval B += late)\n", "C != echo a; echo b\n"});
    if (kind < 31)
      return dice_.pick({"stray words\n", "endif\n", "include absent.mk\n", "$(error stop)\n", "A := $(B\n"});
    std::string text = dice_.pick({"", "", "", "", "", " ", "export ", "override "});
    text += name() + blanks();
    text += dice_.pick({"=", "=", ":=", ":=", "::=", "+=", "?="}) + blanks();
    text += value(2);
    return text + dice_.pick({"", "", "# comment"}) + "\n";
  }

  Dice dice_;
};

std::optional<std::string> evaluate_here(const Workspace& workspace) {
  Sources sources;
  Toolchain toolchain;
  try {
    Makefile makefile(
        sources,
        {workspace.folder(), workspace.environment, {"FROM_ARGUMENT=given"}, [&](const std::string& script) {
           return toolchain.run_shell(script, workspace.folder(), workspace.environment);
         }});
    makefile.read("main.mk");
    std::string printed;
    for (const std::string& name : variable_names())
      printed += makefile.expand(sformat("{0}=[$({0})]\n", name)).text();
    return printed;
  } catch (const Error&) {
    return std::nullopt;
  }
}

TEST(MakeOracle, AgreesWithGnuMake) {
  Workspace workspace;
  workspace.environment.set("FROM_ENV", "outer $(A)");
  std::string report;
  for (const std::string& name : variable_names()) report += sformat("$(info {0}=[$({0})])\n", name);
  workspace.write("report.mk", report + "report: ;\n");

  const int total = setting("ORACLE_CASES", 1000);
  const int first_seed = setting("ORACLE_SEED", 1);
  int evaluated = 0;
  int disagreements = 0;
  for (int seed = first_seed; seed < first_seed + total; ++seed) {
    MakeGenerator generator(static_cast<std::uint32_t>(seed));
    workspace.write("main.mk", generator.file(true));
    workspace.write("other.mk", generator.file(false));
    const Outcome real =
        workspace.run({"make", "-s", "-f", "main.mk", "-f", "report.mk", "report", "FROM_ARGUMENT=given"});
    const std::string expected = real.status == 0 ? real.output : "refused";
    evaluated += static_cast<int>(real.status == 0);
    const std::string found = evaluate_here(workspace).value_or("refused");
    if (found == expected) continue;
    ADD_FAILURE() << "seed " << seed << "\n--- make\n"
                  << expected << real.errors << "\n--- here\n"
                  << found << "\n--- main.mk\n"
                  << workspace.read("main.mk") << "--- other.mk\n"
                  << workspace.read("other.mk");
    ASSERT_LT(++disagreements, setting("ORACLE_DISAGREEMENTS", 3));
  }
  std::printf("%d make files; make accepts %d%%\n", total, 100 * evaluated / total);
  EXPECT_GT(evaluated, total / 5);
  EXPECT_LT(evaluated, total * 9 / 10);
}

}  // namespace
}  // namespace tests
