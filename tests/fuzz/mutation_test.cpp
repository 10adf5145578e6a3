// A quick pass of every harness, on seeded damage to its seeds. scripts/fuzz is the thorough one.
#include <gtest/gtest.h>

#include "tests/fuzz/harness.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

constexpr int kToolMissing = 77;

std::string mutate(std::string bytes, Dice& dice) {
  for (int count = dice.between(1, 4); count > 0 && !bytes.empty(); --count) {
    const auto somewhere = [&] { return static_cast<std::size_t>(dice.below(bytes.size())); };
    // Headers come first.
    const std::size_t at = dice.percent(20) ? somewhere() % 128 : somewhere();
    const auto length = static_cast<std::size_t>(dice.between(1, 16));
    const int kind = dice.below(100);
    if (kind < 65) {
      bytes[at] = static_cast<char>(dice.percent(30) ? 0xff : dice.below(256));
    } else if (kind < 85) {
      const std::string part = bytes.substr(somewhere(), length);
      bytes.replace(at, kind < 75 ? part.size() : 0, part);
    } else {
      bytes.erase(at, kind < 95 ? length : std::string::npos);
    }
  }
  return bytes;
}

class Mutation : public testing::TestWithParam<Harness> {};

TEST_P(Mutation, IsAcceptedOrRefused) {
  const Harness harness = GetParam();
  const Workspace workspace;
  const Outcome made =
      workspace.run({HPL_DOCTOR_SOURCE "/tests/fuzz/make-seeds", std::string(harness.name), "seeds"});
  if (made.status == kToolMissing) GTEST_SKIP() << made.output;
  ASSERT_EQ(made.status, 0) << made.errors;
  Strings seeds;
  for (const std::string& name : match_pattern("seeds/*", workspace.folder())) {
    seeds.push_back(workspace.read(name));
  }

  const int rounds = setting("ORACLE_CASES", 2000);
  Dice dice(static_cast<std::uint32_t>(setting("ORACLE_SEED", 1)));
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string changed = mutate(dice.pick(seeds), dice);
    // An exact allocation, so that a sanitizer sees any read past the end.
    const std::vector<char> bytes(changed.begin(), changed.end());
    ASSERT_NO_THROW(accepted += static_cast<int>(harness.run({bytes.data(), bytes.size()})))
        << "round " << round;
  }
  EXPECT_GT(accepted, rounds / 20);
  EXPECT_LT(accepted, rounds * 49 / 50);
}

INSTANTIATE_TEST_SUITE_P(, Mutation, testing::ValuesIn(kHarnesses),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace tests
