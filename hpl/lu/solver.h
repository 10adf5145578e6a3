// Solves a system by right-looking LU with partial pivoting and one panel of look-ahead.

#pragma once

#include <array>
#include <functional>

#include "hpl/comm/transport.h"
#include "hpl/lu/panel.h"
#include "hpl/lu/panel_factor.h"
#include "hpl/lu/row_exchange.h"
#include "hpl/lu/trailing_product.h"

namespace hpl {

/// Told now and then what fraction of the arithmetic is done.
using ProgressObserver = std::function<void(double fraction)>;

class Solver {
 public:
  /// Allocates the workspace and nothing more. The emulator is for a plan that emulates.
  Solver(const System& system, const GridTransports& transports, Emulator* emulator = nullptr);
  virtual ~Solver() = default;

  /// Collective, and only once. Overwrites A with U, and returns when x is complete.
  void solve(const ProgressObserver& observer);

 protected:
  Backend& backend() const { return backend_; }

  // The steps of the algorithm, which TimedSolver puts a clock around.
  virtual void factor_panel(Panel& panel) { panel_factor_.factor(panel); }
  virtual void broadcast_panel(Panel& panel);
  virtual RowExchange::PivotRows collect_pivot_rows(Lane lane, Range cols) {
    return exchange_.collect(lane, cols);
  }
  virtual void solve_pivot_rows(Lane lane, const Panel& panel, RowExchange::PivotRows rows) {
    backend_.solve_lower(lane, panel.top(), rows.unsolved, rows.solved);
  }
  virtual void spread_pivot_rows(Range cols) { exchange_.spread(cols); }
  virtual void subtract_product(Lane lane, const Panel& panel, MatrixView u, MatrixView trailing) {
    product_.subtract(lane, panel, u, trailing);
  }
  virtual void substitute_back();

 private:
  /// When the columns on either side of `split` have had a panel's update.
  struct Updates {
    Index split = 0;
    Mark left;
    Mark right;

    Mark covering(Range cols) const { return cols.end <= split ? left : right; }
  };

  Solver(const System& system, const GridTransports& transports, Emulator* emulator,
         const Footprint& footprint);

  void factor(const ProgressObserver& observer);
  void prepare(Panel& panel);
  Updates update_trailing(const Panel& panel, Range cols, const Updates& previous);
  void update(Lane lane, const Panel& panel, Range cols, const Updates& previous);

  const System& system_;
  Backend& backend_;
  const GridTransports& transports_;
  Buffer<double> panel_buffer_;
  Buffer<double> second_panel_buffer_;
  std::array<Panel, 2> panels_;
  RowExchange exchange_;
  PanelFactor panel_factor_;
  TrailingProduct product_;
  Buffer<double> row_sums_;
};

}  // namespace hpl
