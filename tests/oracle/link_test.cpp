// Generated links, replayed and then run through GNU ld, gold and lld. All must agree on the verdict, the
// undefined symbols, the archive members taken and the NEEDED list.
#include <gtest/gtest.h>

#include "linkcheck/link/replay.h"
#include "rules/examine/mend.h"
#include "tests/oracle/link_behaviour.h"
#include "tests/oracle/link_world.h"

namespace tests {
namespace {

constexpr int kLinksPerWorld = 25;

/// At these faults a real linker stops, where the replay goes on to find the rest.
bool stops_early(const LinkResult& link) {
  const auto is_fatal = [&](const UndefinedSymbol& symbol) {
    const bool unversionable = !symbol.version.empty() &&
                               link.symbols.find(symbol.name, symbol.version)->used_by_object() &&
                               (link.line.output == LinkerLine::Output::SharedLibrary ||
                                link.linker.kind == LinkerTraits::Kind::Bfd);
    return symbol.indirect_definer != kNobody || symbol.user == kNobody || unversionable ||
           link.symbols.find(symbol.name, symbol.version)->hidden;
  };
  return !link.problems.empty() || !link.duplicates.empty() || !link.unsupported_options.empty() ||
         std::any_of(link.undefined.begin(), link.undefined.end(), is_fatal);
}

struct Platform {
  std::string name;
  Binutils tools;
  int share;  ///< Percent of the links.
};

class LinkOracle : public testing::TestWithParam<Platform> {};

TEST_P(LinkOracle, AgreesWithTheRealLinkers) {
  const Binutils& tools = GetParam().tools;
  const Environment environment = Environment::of_this_process();
  Strings linkers;
  for (const std::string& name : {tools.prefix + "ld.bfd", tools.prefix + "ld.gold", std::string("ld.lld")}) {
    const std::optional<std::string> path = find_program(name, environment);
    if (!path) GTEST_SKIP() << name << " is not installed";
    linkers.push_back(*path);
  }
  const int worlds = setting("ORACLE_CASES", 1000) * GetParam().share / 100 / kLinksPerWorld;
  const int first_seed = setting("ORACLE_SEED", 1);
  int linked = 0;
  int total = 0;
  int crashes = 0;
  int doubts = 0;
  int in_full = 0;
  int disagreements = 0;
  Toolchain toolchain;
  for (int seed = first_seed; seed < first_seed + worlds; ++seed) {
    LinkWorld world(static_cast<std::uint32_t>(seed), tools);
    const Workspace& workspace = world.workspace();
    FolderRoot host;
    FileSet files(host);
    for (int number = 0; number < kLinksPerWorld; ++number) {
      const Strings line = world.next_line();
      for (const std::string& linker : linkers) {
        const LinkResult link = replay_link(files, {LinkerLine::parse(words_from_nowhere(line)),
                                                    identify_linker(toolchain, linker, workspace.environment),
                                                    workspace.folder(), workspace.environment});
        Strings command{linker};
        append(command, line);
        append(command, {"-t", "-t"});
        const Outcome outcome = workspace.run(command);
        const Behaviour real = behaviour_of(outcome, workspace);
        const Behaviour predicted = behaviour_of(link);
        ++total;
        if (outcome.status > 128 || outcome.errors.contains("internal error")) {
          ++crashes;
          continue;
        }
        linked += static_cast<int>(real.links);
        doubts += static_cast<int>(!link.unknown.empty());
        in_full += static_cast<int>(link.unknown.empty() && !stops_early(link));
        if (!link.unknown.empty() || (stops_early(link) ? !real.links : real == predicted)) continue;
        ADD_FAILURE() << "seed " << seed << ": " << join(command) << "\nreal:      " << real.text()
                      << "\npredicted: " << predicted.text() << "\n"
                      << outcome.errors << "made from:\n"
                      << world.description();
        ASSERT_LT(++disagreements, setting("ORACLE_DISAGREEMENTS", 3));
      }
    }
  }
  std::printf(
      "%d links on each of 3 linkers: %d succeed, %d compared in full, %d unknown, %d crash the linker\n",
      total / 3, linked, in_full, doubts, crashes);
  EXPECT_LT(crashes + doubts, total / 20);
  EXPECT_GT(in_full, total / 2);
  EXPECT_GT(linked, total / 5);
  EXPECT_LT(linked, total * 4 / 5);
}

TEST(LinkVerdict, IsThatOfTheLineAsGivenWhateverFixesAreAssumed) {
  if (host_target() != processor_named("x86_64")->target) GTEST_SKIP() << "the generated program is x86-64";
  const std::string loader(processor_of(host_target())->interpreter);
  const int first_seed = setting("ORACLE_SEED", 1);
  for (int seed = first_seed; seed < first_seed + setting("ORACLE_CASES", 1000) / 4 / kLinksPerWorld;
       ++seed) {
    LinkWorld world(static_cast<std::uint32_t>(seed), {"", "--64", "elf_x86_64"});
    const Workspace& workspace = world.workspace();
    for (int number = 0; number < kLinksPerWorld; ++number) {
      Strings command = world.next_line();
      command.insert(command.begin(), {"ld.bfd", "-dynamic-linker", loader});
      linkcheck::Machine machine({.folder = workspace.folder(), .environment = workspace.environment});
      const rules::Report report =
          rules::diagnose(machine, linkcheck::Subject::link_command(command, workspace.folder())).report;
      const rules::Finding* error = find_first(report.findings, [](const rules::Finding& finding) {
        return finding.severity == rules::Severity::Error;
      });
      const Outcome link = workspace.run(command);
      if (link.status > 128 || !report.unknown.empty()) continue;
      // These programs cannot be started, so the loader only binds them. A library may leave symbols open.
      const Outcome load = workspace.shell("ldd -r ./output 2>&1 || true");
      const bool loads = !load.output.contains("not found") &&
                         (contains(command, "-shared") || !load.output.contains("undefined symbol"));
      ASSERT_EQ(error == nullptr, link.status == 0 && loads)
          << "seed " << seed << ": " << join(command) << "\n"
          << link.errors << load.output << (error != nullptr ? error->message : "");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Processors, LinkOracle,
                         testing::Values(Platform{"x86_64", {"", "--64", "elf_x86_64"}, 60},
                                         Platform{"i386", {"", "--32", "elf_i386"}, 10},
                                         Platform{"aarch64", {"aarch64-linux-gnu-", "", "aarch64linux"}, 10},
                                         Platform{"ppc64le", {"powerpc64le-linux-gnu-", "", "elf64lppc"}, 10},
                                         Platform{"ppc64", {"powerpc64-linux-gnu-", "-a64", "elf64ppc"}, 10}),
                         [](const testing::TestParamInfo<Platform>& info) { return info.param.name; });

}  // namespace
}  // namespace tests
