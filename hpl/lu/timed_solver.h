// The solver with a clock around each of its steps, for --profile.
//
// A step is timed on the lane that it runs on, so its time includes any wait there for another rank or for a
// share of the processor. The two lanes overlap, and so the phases add up to more than the solve.

#pragma once

#include <array>
#include <functional>
#include <vector>

#include "hpl/lu/solver.h"

namespace hpl {

enum class Phase {
  kPanel,
  kBroadcast,
  kRowExchange,
  kTriangularSolve,
  kLookAhead,
  kUpdate,
  kBackSubstitution
};

inline constexpr std::array<const char*, 7> kPhaseNames{
    "panel", "broadcast", "row_exchange", "triangular_solve", "look_ahead", "update", "back_substitution"};
using PhaseSeconds = std::array<double, kPhaseNames.size()>;

class TimedSolver final : public Solver {
 public:
  using Solver::Solver;

  /// Once, after the solve.
  PhaseSeconds take_seconds();

 private:
  void factor_panel(Panel& panel) override;
  void broadcast_panel(Panel& panel) override;
  RowExchange::PivotRows collect_pivot_rows(Lane lane, Range cols) override;
  void solve_pivot_rows(Lane lane, const Panel& panel, RowExchange::PivotRows rows) override;
  void spread_pivot_rows(Range cols) override;
  void subtract_product(Lane lane, const Panel& panel, MatrixView u, MatrixView trailing) override;
  void substitute_back() override;

  void time(Lane lane, Phase phase, const std::function<void()>& step);

  std::array<std::vector<Phase>, 2> phases_;  ///< For each lane, in the order that they were queued.
};

}  // namespace hpl
