// The search for fixes, on made-up rules about the words of a command.
#include <gmock/gmock.h>

#include "linkcheck/support/edits.h"
#include "rules/examine/mend.h"

namespace tests {
namespace {

using namespace rules;
using testing::ElementsAre;

/// A word is a fault if it is a key here. Its fixes write each of the values in its place.
std::map<std::string, Strings> faulty_words;

void check_words(Replay& replay, Findings& findings) {
  for (const Argument& argument : replay.command()->arguments) {
    const bool endless = argument.text.starts_with("endless");
    if (!faulty_words.contains(argument.text) && !endless) continue;
    std::vector<Fix> fixes;
    for (const std::string& text : endless ? Strings{argument.text + "+"} : faulty_words[argument.text]) {
      // "x>y" also writes y over the word x elsewhere.
      Fix fix{.summary = text,
              .edits = {{argument.span, text}},
              .brings_libraries = text.starts_with("lib") || endless};
      if (const Strings halves = split(text, '>'); halves.size() == 2 && replay.command()->has(halves[0]))
        fix.edits = {{argument.span, "done"}, {replay.command()->matching(halves[0]).at(0)->span, halves[1]}};
      fixes.push_back(std::move(fix));
    }
    findings.push_back({.rule = &kLinkOrder,
                        .severity = argument.text.starts_with("warn") ? Severity::Warning : Severity::Error,
                        .span = argument.span,
                        .subject = argument.text,
                        .blame = argument.span,
                        .candidates = [fixes] { return fixes; }});
  }
}

class MendLoop : public testing::Test {
 protected:
  /// Each finding as "WORD@COLUMN: FIX".
  Strings findings_in(const std::string& words, std::map<std::string, Strings> faults) {
    faulty_words = std::move(faults);
    const std::array<Check, 1> checks{check_words};
    Mended mended = diagnose(machine_, Subject::link_command(split_blanks("ld " + words), "/"), checks);
    text = mended.replay->subject().sources.file(1).text;
    unknown = mended.report.unknown;
    Strings lines;
    for (const Finding& finding : mended.report.findings) {
      lines.push_back(sformat("{}@{}: {}", finding.subject, finding.location.column,
                              finding.fix ? finding.fix->summary : "none"));
    }
    return lines;
  }

  std::string text;
  Strings unknown;

 private:
  Machine machine_{{.folder = "/", .environment = Environment::of_this_process()}};
};

TEST_F(MendLoop, PointsAtTheUsersTextBehindEarlierFixes) {
  EXPECT_THAT(findings_in("a b c", {{"a", {"much longer"}}, {"c", {"x"}}}),
              ElementsAre("a@4: much longer", "c@8: x"));
  EXPECT_EQ(text, "ld much longer b x");
}

TEST_F(MendLoop, GivesAFixTheFixesOfItsOwnLibraries) {
  EXPECT_THAT(findings_in("a", {{"a", {"lib1"}}, {"lib1", {"lib2"}}}), ElementsAre("a@4: lib1; then lib2"));
}

TEST_F(MendLoop, GoesBackPastLaterFixesToTheOneThatDidHarm) {
  EXPECT_THAT(findings_in("b a", {{"a", {"lib1 c", "lib2"}}, {"b", {"x"}}, {"lib1", {"y lib3"}}, {"c", {}}}),
              ElementsAre("b@4: x", "a@6: lib2"));
  EXPECT_THAT(findings_in("a", {{"a", {"lib1"}}, {"lib1", {}}}), ElementsAre("a@4: none"));
  EXPECT_EQ(text, "ld a");
}

TEST_F(MendLoop, TakesNoFixThatBringsAnEarlierFaultBack) {
  EXPECT_THAT(findings_in("a b", {{"a", {"x"}}, {"b", {"x>a", "y"}}}), ElementsAre("a@4: x", "b@6: y"));
  EXPECT_THAT(findings_in("a", {{"a", {"lib1"}}, {"lib1", {"a"}}}), ElementsAre("a@4: none"));
}

TEST_F(MendLoop, KeepsAnErrorThatGoesWithTheFixOfAWarning) {
  EXPECT_THAT(findings_in("warn a", {{"warn", {"a>x"}}, {"a", {}}}), ElementsAre("warn@4: a>x", "a@9: a>x"));
}

TEST_F(MendLoop, IsPartialAtItsBound) {
  EXPECT_THAT(findings_in("endless", {}), ElementsAre("endless@4: none"));
  EXPECT_THAT(unknown, testing::Contains(testing::HasSubstr("stopped after")));
}

TEST(Edits, AreSortedAndMergedOrRefused) {
  const auto applied = [](const std::vector<Edit>& edits) -> std::string {
    Sources sources;
    sources.add({"", "", "one two three"});
    if (!normalised(edits)) return "refused";
    sources.apply(*normalised(edits));
    return sources.file(1).text;
  };
  EXPECT_EQ(applied({{{1, 8, 13}, "3"}, {{1, 0, 3}, "1"}}), "1 two 3");
  EXPECT_EQ(applied({{{1, 4, 8}, ""}, {{1, 7, 13}, ""}}), "one ");
  EXPECT_EQ(applied({{{1, 4, 7}, "2"}, {{1, 4, 7}, "2"}}), "one 2 three");
  EXPECT_EQ(applied({{{1, 4, 7}, "2"}, {{1, 4, 7}, "II"}}), "refused");
  EXPECT_EQ(applied({{{}, "nowhere"}}), "refused");
}

TEST(Edits, MapPositionsBack) {
  // "one two three" becomes "new one 2 three", and another file changes too.
  const std::vector<Edit> edits{{{1, 0, 0}, "new "}, {{1, 4, 7}, "2"}, {{2, 0, 0}, "elsewhere"}};
  const auto back = [&](std::uint32_t begin, std::uint32_t end) {
    const EarlierSpan earlier = before_edits({1, begin, end}, edits);
    return sformat("{}-{}{}", earlier.span.begin, earlier.span.end, earlier.was_written ? " written" : "");
  };
  EXPECT_EQ(back(0, 3), "0-0 written");
  EXPECT_EQ(back(4, 7), "0-3");
  EXPECT_EQ(back(8, 9), "4-7 written");
  EXPECT_EQ(back(10, 15), "8-13");
  EXPECT_EQ(back(4, 9), "0-7");
  EXPECT_EQ(back(15, 15), "13-13");
}

}  // namespace
}  // namespace tests
