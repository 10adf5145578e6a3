// The README, the manual and the man page, held to what the program does.
#include <regex>
#include <set>

#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::AllOf;
using Manual = Case;

std::string page(const std::string& name) { return read_file(join_path(HPL_DOCTOR_SOURCE, name)); }

std::set<std::string> options_in(const std::string& text) {
  const std::regex option("--[a-z][-a-z0-9]*");
  return {std::sregex_token_iterator(text.begin(), text.end(), option), {}};
}

TEST_F(Manual, TheReadmesDiagnosisIsWhatCheckPrints) {
  must("cp " HPL_DOCTOR_SOURCE "/examples/Make.broken .");
  const std::string sample(between(page("README.md"), "```text\n", "```"));
  ASSERT_THAT(sample, HasSubstr("error["));
  const std::string printed = shell("hpl-doctor check Make.broken").output;
  for (const std::string& part : split(replace_all(sample, "...\n", "\f"), '\f'))
    EXPECT_THAT(printed, HasSubstr(part));
}

TEST_F(Manual, TheReadmesCommandsRun) {
  NEEDS("siftool");
  must("cp " HPL_DOCTOR_SOURCE "/examples/Make.broken .");
  object("t.o", "void dgemm_(void); int main(void) { dgemm_(); }");
  shell("gcc t.o 2> build.log");
  must(
      "mkdir -p root/bin; echo 'int main(void) {}' | cc -static -xc - -o root/bin/app; mksquashfs root "
      "squashed -quiet -noD;"
      "siftool new cluster.sif; siftool add --datatype 4 --parttype 2 --partfs 1 --partarch 2 cluster.sif "
      "squashed");

  // In the README's order: the exit status, and some of the output.
  const std::vector<std::pair<int, std::string>> expected{
      {1, "4 errors"},           {1, "append `-lopenblas`"}, {0, "4 faults fixed, none left"},
      {1, "missing-library"},    {0, "wrote Make.mine"},     {0, "smoke run PASSED"},
      {0, "that DGEMM reaches"}, {0, "1 ELF file"}};
  Strings commands = split(page("README.md"), '\n');
  std::erase_if(commands, [](const std::string& line) { return !line.starts_with("hpl-doctor "); });
  ASSERT_EQ(commands.size(), expected.size());
  environment.set("PBS_JOBID", "1");  // Or `run` would take a host with a scheduler for a login node.
  for (std::size_t index = 0; index < commands.size(); ++index) {
    const Outcome outcome = shell(commands[index]);
    EXPECT_EQ(outcome.status, expected[index].first) << commands[index] << '\n' << outcome.errors;
    EXPECT_THAT(outcome.output, HasSubstr(expected[index].second)) << commands[index];
  }
}

TEST_F(Manual, TheRulesPageIsWhatExplainPrints) {
  EXPECT_EQ(must("hpl-doctor explain"), read_file(HPL_DOCTOR_SOURCE "/docs/rules.md"));
  EXPECT_THAT(must("hpl-doctor explain stale-soname"),
              AllOf(HasSubstr("Why it happens"), HasSubstr("The wrong fix")));
}

TEST_F(Manual, EveryOptionIsInTheManPageTheManualAndTheCompletion) {
  const std::string manual = page("docs/commands.md") + page("docs/building.md") + page("docs/images.md");
  std::set<std::string> all{"--help", "--version"};
  for (const std::string& command : split_blanks("check fix explain init build run image")) {
    std::set<std::string> options;
    for (const std::string& line : split(must(sformat("hpl-doctor {} --help", command)), '\n')) {
      if (trim(line).starts_with('-'))
        options.merge(options_in(split_blanks(replace_all(line, ", ", ","))[0]));
    }
    EXPECT_EQ(options_in(must(sformat(
                  R"(bash -c '. {}/scripts/bash-completion; COMP_WORDS=(hpl-doctor {} --); COMP_CWORD=2;)"
                  R"(_hpl_doctor hpl-doctor; echo "${{COMPREPLY[*]}}"')",
                  HPL_DOCTOR_SOURCE, command))),
              options);
    all.merge(options);
  }
  EXPECT_EQ(options_in(replace_all(page("docs/hpl-doctor.1"), "\\-", "-")), all);
  EXPECT_THAT(options_in(manual), testing::IsSupersetOf(all));
  EXPECT_THAT(options_in(page("docs/commands.md")), testing::IsSubsetOf(all));
}

TEST_F(Manual, EveryLinkLeadsToAFile) {
  const std::regex link(R"(\]\(([^)#:]+)[)#])");
  Strings pages = match_pattern("docs/*.md", HPL_DOCTOR_SOURCE);
  pages.emplace_back("README.md");
  for (const std::string& name : pages) {
    const std::string text = page(name);
    for (std::sregex_token_iterator target(text.begin(), text.end(), link, 1), end; target != end; ++target) {
      EXPECT_TRUE(has(sformat("{}/{}/{}", HPL_DOCTOR_SOURCE, folder_of(name), target->str())))
          << name << ": " << *target;
    }
  }
}

}  // namespace
}  // namespace tests
