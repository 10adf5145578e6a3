// The decisions that only a cluster would put to the test: cores, GPUs, node grids and silent ranks.

#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <utility>

#include "hpl/app/local_resources.h"
#include "hpl/app/placement.h"
#include "hpl/comm/grid.h"
#include "hpl/comm/nccl.h"
#include "hpl/comm/node_grid.h"
#include "hpl/comm/roll_call.h"
#include "hpl/core/arena.h"
#include "hpl/cpu/cpu_backend.h"

#if __has_include(<nccl.h>) && defined(HPL_WITH_CUDA)
#include <nccl.h>
#endif

namespace hpl {
namespace {

TEST(Cores, AreReadAndWrittenInLinuxsNotation) {
  EXPECT_EQ(parse_cores("0-2,7"), Cores({0, 1, 2, 7}));
  for (const char* text : {"0", "0-1", "1,3", "0-15,64-79,100"})
    EXPECT_EQ(list_cores(parse_cores(text).value()), text);
  for (const char* text : {"", "1,", "-1", "3-2", "1-", "a", "1 2", "0-99999999999999999999"})
    EXPECT_FALSE(parse_cores(text)) << text;
}

TEST(Cores, ARankMovesNearItsGpuUnlessItsLauncherHasBoundIt) {
  const auto narrowed = [](const char* allowed, const char* near_gpu) {
    return list_cores(
        narrow_to_gpu(parse_cores(allowed).value(), parse_cores(near_gpu).value_or(Cores()), 4));
  };
  EXPECT_EQ(narrowed("0-127", "32-63,96-127"), "32-63,96-127");
  EXPECT_EQ(narrowed("0-127", ""), "0-127");
  EXPECT_EQ(narrowed("40", "32-63"), "40");
  EXPECT_EQ(narrowed("0-31", "32-63"), "0-31");
  EXPECT_EQ(narrowed("0-33", "32-63"), "0-33") << "four ranks would poll on two cores";
}

/// Each string is a node, with a letter for each rank's GPU.
std::vector<Placement> cluster(const std::vector<std::string>& nodes) {
  std::vector<Placement> placements;
  for (int node = 0; node < static_cast<int>(nodes.size()); ++node) {
    const std::string host = "n" + std::to_string(node);
    for (const char gpu : nodes[node]) placements.push_back({node, host, "", host + gpu, ""});
  }
  return placements;
}

TEST(Placement, ANodeThatHasLostAGpuIsNamed) {
  try {
    check_gpu_counts(cluster({"abcd", "abca", "abcd"}));
    ADD_FAILURE() << "n1 passed";
  } catch (const std::runtime_error& error) {
    EXPECT_NE(std::string(error.what()).find("have 4 GPUs, but n1 has 3 for 4 ranks."), std::string::npos)
        << error.what();
  }
  EXPECT_NO_THROW(check_gpu_counts(cluster({"abcd", "abc"})));
  EXPECT_NO_THROW(check_gpu_counts(cluster({"abab", "abab"})));
  EXPECT_NO_THROW(check_gpu_counts(cluster({"aaaa"})));
  EXPECT_EQ(ranks_on_gpu(cluster({"aba", "aba"}), 0), 2);
}

/// Ranks are dealt to the nodes in blocks, or else in turn.
std::vector<int> nodes_of(int ranks, int on_each, bool in_turn = false) {
  std::vector<int> nodes(static_cast<std::size_t>(ranks));
  for (int rank = 0; rank < ranks; ++rank) nodes[rank] = in_turn ? rank % (ranks / on_each) : rank / on_each;
  return nodes;
}

TEST(NodeGrid, IsTheShapeWithTheLeastTrafficBetweenNodes) {
  const auto best = [](const std::vector<int>& nodes, GridShape grid) {
    const GridShape part = best_node_grid(nodes, grid).value_or(GridShape{0, 0});
    return std::pair(part.p, part.q);
  };
  EXPECT_EQ(best(nodes_of(1024, 8), {32, 32}), std::pair(4, 2));
  EXPECT_EQ(best(nodes_of(1024, 8), {16, 64}), std::pair(2, 4));
  EXPECT_EQ(best(nodes_of(16, 4), {4, 4}), std::pair(2, 2));
  EXPECT_EQ(best(nodes_of(24, 8), {3, 8}), std::pair(1, 8));
  EXPECT_EQ(best(nodes_of(8, 8), {2, 4}), std::pair(0, 0));
  EXPECT_EQ(best(nodes_of(6, 4), {2, 3}), std::pair(0, 0));
  EXPECT_THROW(check_node_grid(nodes_of(16, 4), {4, 4}, {3, 1}), std::runtime_error);
  EXPECT_THROW(check_node_grid(nodes_of(16, 4), {4, 4}, {2, 4}), std::runtime_error);
}

TEST(NodeGrid, GivesEachNodeOneRectangleHoweverTheRanksWereDealt) {
  constexpr GridShape kGrid{4, 12};
  for (const bool in_turn : {false, true}) {
    for (const RankOrder order : {RankOrder::kRowMajor, RankOrder::kColumnMajor}) {
      const std::vector<int> nodes = nodes_of(48, 8, in_turn);
      std::set<int> places;
      std::set<std::pair<int, int>> nodes_and_rectangles;
      for (int rank = 0; rank < 48; ++rank) {
        const int place = place_in_grid(nodes, kGrid, {2, 4}, order, rank);
        const auto [row, col] = position_of(place, kGrid, order);
        places.insert(place);
        nodes_and_rectangles.emplace(nodes[rank], row / 2 * 3 + col / 4);
      }
      EXPECT_EQ(places.size(), 48U);
      EXPECT_EQ(*places.rbegin(), 47);
      EXPECT_EQ(nodes_and_rectangles.size(), 6U);
    }
  }
}

TEST(RollCall, BlamesTheSilentBeforeTheStuckAndNeverTheWaiting) {
  const std::vector<std::string> hosts{"a", "a", "b"};
  EXPECT_EQ(name_the_cause({Awaited::kDevice, Awaited::kRanks, std::nullopt}, hosts),
            "there is no answer from rank 2 on b");
  EXPECT_EQ(name_the_cause({Awaited::kRanks, Awaited::kDevice, Awaited::kEndOfTests}, hosts),
            "every rank answers, but work on the GPU does not end for rank 1 on a");
}

TEST(Arena, GivesEachTestTheSameMemoryAndNoMore) {
  const std::unique_ptr<Backend> backend = make_cpu_backend(1);
  Arena arena(*backend, 100'000);
  const void* start = nullptr;
  {
    const Resource first = arena.allocate(99'001);
    const Resource second = arena.allocate(999);
    start = first.get();
    EXPECT_GE(static_cast<char*>(second.get()), static_cast<char*>(first.get()) + 99'001);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(second.get()) % 256, 0U);
    EXPECT_THROW(arena.allocate(50'000), std::logic_error);
  }
  EXPECT_EQ(arena.allocate(100'000).get(), start);
}

TEST(Nccl, OurDeclarationsAgreeWithItsHeader) {
#ifdef NCCL_VERSION_CODE
  EXPECT_EQ(sizeof(nccl::UniqueId), sizeof(ncclUniqueId));
  EXPECT_EQ(sizeof(nccl::Result), sizeof(ncclResult_t));
  EXPECT_EQ(nccl::kSuccess, ncclSuccess);
  EXPECT_EQ(nccl::kFloat64, ncclFloat64);
  EXPECT_EQ(nccl::kSum, ncclSum);
#else
  GTEST_SKIP() << "there is no nccl.h";
#endif
}

}  // namespace
}  // namespace hpl
