// Runs the tests of one grid. Everything here is collective over it.

#pragma once

#include <vector>

#include "hpl/app/options.h"
#include "hpl/app/test_case.h"
#include "hpl/core/arena.h"
#include "hpl/lu/planner.h"

namespace hpl {

class TestRunner {
 public:
  /// Connects the ranks, and then takes the memory for the largest test of `dat`. `emulator` may be null.
  TestRunner(const Grid& grid, Backend& backend, Emulator* emulator, TransportKind transport, const Dat& dat,
             const Options& options);

  TestResult run(const TestCase& test, const ProgressObserver& observer);

 private:
  std::size_t largest_footprint(const Dat& dat) const;
  std::vector<Plan> warm_up_plans(const Plan& plan, Index nb) const;
  void warm_up(const Plan& plan, Index nb);
  void measure(const System& system, Solver& solver, const ProgressObserver& observer,
               TestResult& result) const;
  std::vector<RankProfile> gather_profiles(TimedSolver& solver) const;

  const Grid& grid_;
  Backend& backend_;
  Emulator* emulator_;
  const Options& options_;
  double threshold_;
  GridTransports transports_;
  Planner planner_;
  Arena arena_;
  Plan warmed_up_;
};

}  // namespace hpl
