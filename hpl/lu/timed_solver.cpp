#include "hpl/lu/timed_solver.h"

namespace hpl {

PhaseSeconds TimedSolver::take_seconds() {
  PhaseSeconds seconds{};
  for (const Lane lane : {Lane::kPanel, Lane::kUpdate}) {
    const std::vector<double> times = backend().take_times(lane);
    const std::vector<Phase>& phases = phases_[static_cast<int>(lane)];
    for (std::size_t i = 0; i < phases.size(); ++i)
      seconds[static_cast<int>(phases[i])] += times[2 * i + 1] - times[2 * i];
  }
  return seconds;
}

void TimedSolver::time(Lane lane, Phase phase, const std::function<void()>& step) {
  phases_[static_cast<int>(lane)].push_back(phase);
  backend().note_time(lane);
  step();
  backend().note_time(lane);
}

void TimedSolver::factor_panel(Panel& panel) {
  time(Lane::kPanel, Phase::kPanel, [&] { Solver::factor_panel(panel); });
}

void TimedSolver::broadcast_panel(Panel& panel) {
  time(Lane::kPanel, Phase::kBroadcast, [&] { Solver::broadcast_panel(panel); });
}

RowExchange::PivotRows TimedSolver::collect_pivot_rows(Lane lane, Range cols) {
  RowExchange::PivotRows rows;
  time(lane, Phase::kRowExchange, [&] { rows = Solver::collect_pivot_rows(lane, cols); });
  return rows;
}

void TimedSolver::solve_pivot_rows(Lane lane, const Panel& panel, RowExchange::PivotRows rows) {
  time(lane, Phase::kTriangularSolve, [&] { Solver::solve_pivot_rows(lane, panel, rows); });
}

void TimedSolver::spread_pivot_rows(Range cols) {
  time(Lane::kPanel, Phase::kRowExchange, [&] { Solver::spread_pivot_rows(cols); });
}

void TimedSolver::subtract_product(Lane lane, const Panel& panel, MatrixView u, MatrixView trailing) {
  time(lane, lane == Lane::kPanel ? Phase::kLookAhead : Phase::kUpdate,
       [&] { Solver::subtract_product(lane, panel, u, trailing); });
}

void TimedSolver::substitute_back() {
  time(Lane::kPanel, Phase::kBackSubstitution, [&] { Solver::substitute_back(); });
}

}  // namespace hpl
