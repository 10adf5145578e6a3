// Whole solves over real MPI, with the ways of pivoting and of sending that xhpl would choose only on other
// hardware. Run on at least six ranks.

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "hpl/comm/transport_choice.h"
#include "hpl/lu/planner.h"
#include "hpl/lu/residual.h"
#include "hpl/lu/solver.h"
#include "tests/solver/backends.h"

namespace hpl {
namespace {

class Spoiled final : public Allocator {
 public:
  explicit Spoiled(Backend& backend) : backend_(backend) {}

  Resource allocate(std::size_t bytes) override {
    Resource memory = backend_.allocate(bytes);
    constexpr std::size_t kMostBytes = std::size_t{1} << 22;
    upload(backend_, static_cast<char*>(memory.get()),
           std::vector<char>(std::min(bytes, kMostBytes), '\xff'));
    return memory;
  }

 private:
  Backend& backend_;
};

class GridTest : public OnEachBackend {
 protected:
  /// Calls `test` on the first P x Q ranks.
  template <class Test>
  static void on_grid(GridShape shape, const Test& test) {
    const Communicator world = Communicator::world();
    ASSERT_GE(world.size(), shape.p * shape.q);
    const bool member = world.rank() < shape.p * shape.q;
    Communicator members = world.split(member, world.rank());
    if (member) test(Grid(std::move(members), shape, RankOrder::kColumnMajor));
    world.sleeping_barrier();
  }

  /// Treats each pair of ranks as a node, so that messages go both ways that they can.
  std::unique_ptr<Transport> staged_transport(const Communicator& ranks) {
    return make_staged_transport(ranks, ranks.split(ranks.rank() / 2, ranks.rank()), backend());
  }
  GridTransports staged(const Grid& grid) { return {staged_transport(grid.row), staged_transport(grid.col)}; }

  /// In memory that is full of NaNs, as an arena can be after an earlier test.
  Residual solve(const Grid& grid, const GridTransports& transports, const Plan& plan,
                 Emulator* emulator = nullptr) {
    Spoiled memory(backend());
    const System system(plan, grid, backend(), memory, kNetlibSeed);
    system.generate();
    Solver(system, transports, emulator).solve([](double) {});
    return measure_residual(system);
  }
};

/// Takes an emulator's place where the workspace is too small for one.
class NativeProduct final : public Emulator {
 public:
  explicit NativeProduct(Backend& backend) : backend_(backend) {}

  EmulationRange range() const override { return {}; }
  void subtract_product(Lane lane, MatrixView a, MatrixView b, MatrixView c, int /*moduli*/,
                        Workspace /*workspace*/) override {
    backend_.subtract_product(lane, a, b, c);
  }

 private:
  Backend& backend_;
};

TEST_P(GridTest, EveryGridAndWayOfPivotingFindsTheSameSolution) {
  constexpr Index kOrder = 203;
  double norm_x = 0;
  on_grid({1, 1}, [&](const Grid& grid) { norm_x = solve(grid, staged(grid), {kOrder, 64, 64}).norm_x_1; });
  norm_x = Communicator::world().max(norm_x);
  ASSERT_GT(norm_x, 1);

  for (const GridShape shape : {GridShape{2, 1}, {1, 4}, {3, 2}, {5, 1}}) {
    on_grid(shape, [&](const Grid& grid) {
      const GridTransports transports = staged(grid);
      for (const Plan& plan : {Plan{kOrder, 40, 40, false, Pivoting::kDistributed},
                               Plan{kOrder, 40, 40, false, Pivoting::kGathered},
                               Plan{kOrder, 48, 19, false, Pivoting::kGathered}}) {
        const Residual residual = solve(grid, transports, plan);
        EXPECT_LT(residual.scaled, 0.1) << shape.p << " x " << shape.q << ", width " << plan.widest;
        EXPECT_NEAR(residual.norm_x_1, norm_x, 1e-9 * norm_x);
      }
    });
  }
}

TEST_P(GridTest, EmulatedUpdatesAreAsAccurateAsNativeOnesOnEveryGrid) {
  constexpr Index kOrder = 403;
  for (const GridShape shape : {GridShape{1, 1}, {2, 1}, {1, 3}, {3, 2}}) {
    on_grid(shape, [&](const Grid& grid) {
      const GridTransports transports = staged(grid);
      const std::unique_ptr<Emulator> emulator = make_emulator();
      for (Plan plan : {Plan{kOrder, 64, 64}, Plan{kOrder, 45, 45, false, Pivoting::kGathered}}) {
        const Residual native = solve(grid, transports, plan);
        plan.emulation = {300, 14, 4 * Workspace::kFewestBytes, grid.all.size() == 1 && plan.widest == 64,
                          plan.widest};
        const Residual emulated = solve(grid, transports, plan, emulator.get());
        EXPECT_LT(emulated.scaled, 0.03) << shape.p << " x " << shape.q << ", width " << plan.widest;
        EXPECT_NEAR(emulated.norm_x_1, native.norm_x_1, 1e-9 * native.norm_x_1);
        EXPECT_NE(emulated.norm_r, native.norm_r) << "nothing was emulated";
      }
    });
  }
}

TEST_P(GridTest, PivotRowsThatOverfillTheirBufferPassThroughItInParts) {
  on_grid({1, 1}, [&](const Grid& grid) {
    Plan plan{700, 64, 64};
    const GridTransports transports = staged(grid);
    const Residual native = solve(grid, transports, plan);
    plan.emulation = {600, 14, bytes_of<double>(Index{64} * 150), true, 64};
    ASSERT_EQ(Footprint(plan, grid.shape).pivot_row_cols, 144);
    NativeProduct product(backend());
    EXPECT_NEAR(solve(grid, transports, plan, &product).norm_x_1, native.norm_x_1, 1e-9 * native.norm_x_1);
  });
}

TEST_P(GridTest, PanelsWiderThanALeafAreFactoredByHalves) {
  on_grid({1, 1}, [&](const Grid& grid) {
    for (const Index width : {300, 1024}) {
      EXPECT_LT(solve(grid, staged(grid), {2501, 2048, width}).scaled, 0.05);
    }
  });
}

TEST_P(GridTest, APlanForManyThreadsHasNarrowerPanelsAndTheSameSolution) {
  for (const GridShape shape : {GridShape{1, 1}, {2, 2}}) {
    on_grid(shape, [&](const Grid& grid) {
      Plan plan{300, 32, 32};
      const double norm_x = solve(grid, staged(grid), plan).norm_x_1;
      plan.crowding = 2;
      EXPECT_NEAR(solve(grid, staged(grid), plan).norm_x_1, norm_x, 1e-9 * norm_x);
    });
  }
  Plan tapering{4000, 4096, 256, true};
  const Index usual = tapering.panel_at(0, backend()).size();
  tapering.crowding = 2;
  EXPECT_LT(tapering.panel_at(0, backend()).size(), usual);
}

TEST_P(GridTest, ProgressRisesFromZeroOnALongSolve) {
  on_grid({1, 1}, [&](const Grid& grid) {
    const System system({8800, 256, 256}, grid, backend(), backend(), kNetlibSeed);
    system.generate();
    std::vector<double> fractions;
    Solver(system, staged(grid)).solve([&](double done) { fractions.push_back(done); });
    ASSERT_EQ(fractions.size(), 3U);
    EXPECT_EQ(fractions[0], 0);
    EXPECT_NEAR(fractions[2], 1 - std::pow((8800.0 - 512) / 8800, 3), 1e-12);
    EXPECT_LT(measure_residual(system).scaled, 0.01);
  });
}

TEST_P(GridTest, TheResidualExposesAWrongSolution) {
  on_grid({2, 2}, [&](const Grid& grid) {
    const System system({50, 8, 8}, grid, backend(), backend(), kNetlibSeed);
    system.generate();
    const GridTransports transports = staged(grid);
    Solver(system, transports).solve([](double) {});
    const double right = download(backend(), system.x, 1)[0];
    EXPECT_LT(measure_residual(system).scaled, 1);
    for (const double wrong :
         {right + 1e-9, 1e308, static_cast<double>(INFINITY), static_cast<double>(NAN)}) {
      if (grid.my_col == 1) upload(backend(), system.x, {wrong});
      EXPECT_FALSE(measure_residual(system).scaled < 16) << wrong;
    }
    // This also clears the -1 through which the solve reaches b.
    upload(backend(), system.x, std::vector<double>(static_cast<std::size_t>(system.cols_from(0).size())));
    const Residual of_zero = measure_residual(system);
    EXPECT_EQ(of_zero.norm_r, of_zero.norm_b);
    EXPECT_GT(of_zero.scaled, 1e12);
  });
}

TEST_P(GridTest, StagedMessagesOfManyPiecesArriveWhole) {
  on_grid({3, 1}, [&](const Grid& grid) {
    const auto message_from = [](int rank) {
      std::vector<double> values(static_cast<std::size_t>(2'000'003 - 700'000 * rank));
      std::generate(values.begin(), values.end(), [next = rank * 1e7]() mutable { return next++; });
      return values;
    };
    const int sender = (grid.my_row + 2) % 3;
    const std::vector<double> mine = message_from(grid.my_row);
    const std::vector<double> expected = message_from(sender);
    const auto count = static_cast<Index>(expected.size());
    const Buffer<double> outgoing(backend(), mine);
    const Buffer<double> incoming(backend(), count);
    staged_transport(grid.all)->exchange(
        {(grid.my_row + 1) % 3, outgoing.data(), static_cast<Index>(mine.size())},
        {sender, incoming.data(), count});
    EXPECT_TRUE(download(backend(), incoming.data(), count) == expected);
  });
}

TEST_P(GridTest, EveryRouteGivesTheSameBits) {
  const Plan plan{600, 32, 32, false, Pivoting::kGathered};
  on_grid({3, 2}, [&](const Grid& grid) {
    const TransportKind kind = backend().traits().on_host ? TransportKind::kMpi : TransportKind::kIpc;
    const Residual expected = solve(grid, staged(grid), plan);
    EXPECT_LT(expected.scaled, 0.1);
    EXPECT_EQ(solve(grid, open_transports(kind, grid, backend()), plan).norm_r, expected.norm_r);
  });
}

/// Like an MPI that takes a GPU's buffers without a complaint, and sends nothing.
class LossyTransport final : public Transport {
 public:
  using Transport::Transport;

 private:
  void transfer(Message /*outgoing*/, Message /*incoming*/) override {}
};

TEST_P(GridTest, ATransportThatLosesDataFailsItsTrial) {
  on_grid({3, 1}, [&](const Grid& grid) {
    EXPECT_NO_THROW(try_out(*staged_transport(grid.col), 2));
    LossyTransport lossy(grid.col, backend());
    EXPECT_THROW(try_out(lossy, 2), std::runtime_error);
  });
}

INSTANTIATE_TEST_SUITE_P(On, GridTest, OnEachBackend::names(), OnEachBackend::name);

class PlannedEmulation : public GridTest {};

TEST_P(PlannedEmulation, OnlyTheLargeUpdatesAreEmulatedAndNoneWraps) {
  on_grid({1, 1}, [&](const Grid& grid) {
    const auto products_by_moduli = [&](Index n, int moduli) {
      HostEmulator emulator(backend(), {160, 200, 200});
      const Plan plan = Planner(grid, backend(), {&emulator, moduli}).plan(n, 64).value();
      EXPECT_LT(solve(grid, staged(grid), plan, &emulator).scaled, 0.03);
      EXPECT_EQ(emulator.products_with_wraps, 0);
      return emulator.products_by_moduli;
    };
    using Counts = std::map<int, int>;
    EXPECT_EQ(products_by_moduli(559, 0), Counts());
    // Two panels, each applied first to the next and then to the rest.
    EXPECT_EQ(products_by_moduli(560, 0), Counts({{13, 4}}));
    EXPECT_EQ(products_by_moduli(560, 15), Counts({{15, 4}}));
  });
}

TEST_P(PlannedEmulation, OnlyALargeProblemSparesAModulus) {
  on_grid({1, 1}, [&](const Grid& grid) {
    HostEmulator emulator(backend(), {160, 16, 16});
    const Planner planner(grid, backend(), {&emulator});
    EXPECT_EQ(planner.plan(4000, 64).value().emulation.moduli, 13);
    EXPECT_EQ(planner.plan(4100, 64).value().emulation.moduli, 12);
  });
}

TEST_P(PlannedEmulation, NeverCostsAnOrderThatFitsNatively) {
  on_grid({1, 1}, [&](const Grid& grid) {
    HostEmulator emulator(backend(), {16384, 4096, 8192});
    const Planner planner(grid, backend(), {&emulator});
    const Planner native(grid, backend(), {});
    Index largest_emulated = 0;
    Index largest = 0;
    for (Index n = 1; const std::optional<Plan> plan = planner.plan(n, 256); n += 101) {
      largest = n;
      if (plan->emulation.end > 0) largest_emulated = n;
    }
    EXPECT_LT(largest_emulated, largest);
    EXPECT_FALSE(native.plan(largest + largest / 100, 256));
  });
}

TEST_P(PlannedEmulation, FollowsTheUsersOrderAndWidth) {
  on_grid({2, 2}, [&](const Grid& grid) {
    HostEmulator emulator(backend(), {16384, 4096, 8192});
    const Tuning follows_nb{{}, true};
    EXPECT_EQ(Planner(grid, backend(), {&emulator}, follows_nb).plan(1000, 96).value().emulation.end, 0);
    const Planner forced(grid, backend(), {&emulator, 0, 100}, follows_nb);
    EXPECT_EQ(forced.plan(1000, 96).value().emulation.end, 800);
    EXPECT_EQ(forced.plan(1000, 96).value().widest, 96);
    EXPECT_EQ(forced.plan(200, 96).value().emulation.end, 0);
  });
}

INSTANTIATE_TEST_SUITE_P(On, PlannedEmulation, testing::Values("cpu"), OnEachBackend::name);

}  // namespace
}  // namespace hpl

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): see MpiSession.
  const hpl::MpiSession mpi(argc, argv);
  if (hpl::Communicator::world().rank() != 0) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
