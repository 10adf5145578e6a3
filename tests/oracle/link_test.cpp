// Generated links, replayed and then run through GNU ld, gold and lld. All must agree on the verdict, the
// undefined symbols, the archive members taken and the NEEDED list.
#include <gtest/gtest.h>

#include <set>

#include "linkcheck/link/replay.h"
#include "tests/oracle/link_world.h"

namespace tests {
namespace {

constexpr int kLinksPerWorld = 25;

struct Behaviour {
  bool links = false;
  std::set<std::string> undefined;
  std::set<std::string> members;
  Strings needed;

  bool operator==(const Behaviour&) const = default;
  std::string text() const {
    return sformat("links={} undefined=[{}] members=[{}] needed=[{}]", links,
                   join({undefined.begin(), undefined.end()}), join({members.begin(), members.end()}),
                   join(needed));
  }
};

std::string symbol_after(const std::string& line, std::string_view marker) {
  if (!has_text(line, marker)) return {};
  const auto begin = std::find_if(line.begin() + static_cast<long>(line.find(marker) + marker.size()),
                                  line.end(), is_identifier_char);
  return {begin, std::find_if_not(begin, line.end(), is_identifier_char)};
}

Behaviour run_linker(const Workspace& workspace, Strings command, std::string& printed) {
  append(command, {"-t", "-t"});
  const Outcome outcome = workspace.run(command);
  printed = outcome.errors;
  Behaviour real{.links = outcome.status == 0};
  for (const std::string& line : split(outcome.errors, '\n')) {
    for (const char* marker :
         {"undefined reference to ", "undefined symbol: ", "undefined hidden symbol: "}) {
      real.undefined.insert(symbol_after(line, marker));
    }
  }
  real.undefined.erase("");
  for (const std::string& line : split(outcome.output, '\n')) {
    if (has_text(line, "member_")) real.members.emplace(between(line, "member_", ".o"));
  }
  if (real.links) {
    for (const std::string& line : split(workspace.run({"readelf", "-d", "output"}).output, '\n')) {
      if (has_text(line, "(NEEDED)")) real.needed.emplace_back(between(line, "[", "]"));
    }
  }
  return real;
}

Behaviour behaviour_of(const LinkResult& link) {
  Behaviour predicted{.links = link.succeeds()};
  for (const UndefinedSymbol& symbol : link.undefined) predicted.undefined.insert(symbol.name);
  for (const Contributor& contributor : link.contributors) {
    if (contributor.member != nullptr)
      predicted.members.emplace(between(contributor.member->name, "member_", ".o"));
  }
  if (predicted.links) predicted.needed = link.output->dynamic.needed;
  return predicted;
}

/// At these faults a real linker stops, where the replay goes on to find the rest.
bool stops_early(const LinkResult& link) {
  return !link.problems.empty() || !link.duplicates.empty() ||
         std::any_of(link.undefined.begin(), link.undefined.end(), [](const UndefinedSymbol& symbol) {
           return symbol.indirect_definer != kNobody || symbol.hidden_in_output;
         });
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
        std::string printed;
        const Behaviour real = run_linker(workspace, command, printed);
        const Behaviour predicted = behaviour_of(link);
        ++total;
        linked += static_cast<int>(real.links);
        if (link.unknown.empty() && (stops_early(link) ? !real.links : real == predicted)) continue;
        ADD_FAILURE() << "seed " << seed << ": " << join(command) << "\nreal:      " << real.text()
                      << "\npredicted: " << predicted.text() << join(link.unknown) << "\n"
                      << printed << "made from:\n"
                      << world.description();
        ASSERT_LT(++disagreements, setting("ORACLE_DISAGREEMENTS", 3));
      }
    }
  }
  std::printf("%d links on each of 3 linkers; %d%% succeed\n", total / 3, 100 * linked / total);
  EXPECT_GT(linked, total / 5);
  EXPECT_LT(linked, total * 4 / 5);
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
