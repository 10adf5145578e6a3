// b rides along as column N, so factoring also does the forward substitution, and L is never needed again
// once its panel has been applied: columns to the left of the panel are left as they are.

#include "hpl/lu/solver.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace hpl {
namespace {

/// Below this order a step is too short for the host to wait for it without starving the back end.
constexpr Index kSmallestObservedOrder = 8192;

}  // namespace

Solver::Solver(const System& system, const GridTransports& transports, Emulator* emulator)
    : Solver(system, transports, emulator, Footprint(system.plan, system.grid.shape)) {}

Solver::Solver(const System& system, const GridTransports& transports, Emulator* emulator,
               const Footprint& footprint)
    : system_(system),
      backend_(system.backend),
      transports_(transports),
      panel_buffer_(system.memory, footprint.panel),
      second_panel_buffer_(system.memory, footprint.second_panel),
      panels_{Panel(system), Panel(system)},
      exchange_(system, footprint, *transports.col),
      panel_factor_(system, footprint, *transports.col, exchange_),
      product_(system, footprint, emulator, exchange_),
      row_sums_(backend_, std::vector<double>(static_cast<std::size_t>(system.a.rows))) {}

void Solver::solve(const ProgressObserver& observer) {
  factor(observer);
  substitute_back();
}

void Solver::factor(const ProgressObserver& observer) {
  const Plan& plan = system_.plan;
  Panel* panel = &panels_[0];
  Panel* next = &panels_[1];
  Updates previous;

  panel->move_to(plan.panel_at(0, backend_), panel_buffer_.data());
  prepare(*panel);
  while (!panel->cols.empty()) {
    const bool looks_ahead = plan.looks_ahead_of(panel->cols);
    const bool first_is_taken = looks_ahead && panel->top().data == panel_buffer_.data();
    next->move_to(plan.panel_at(panel->cols.end, backend_),
                  (first_is_taken ? second_panel_buffer_ : panel_buffer_).data());
    const Range ahead =
        system_.cols.local({next->cols.begin, looks_ahead ? next->cols.end : next->cols.begin});

    // The trailing columns are updated while the next panel is factored and sent. A device starts on them
    // after the next panel's, or they would crowd those out. On the host they are queued first, to keep
    // the other threads busy while this one is in the panel lane, unless those are so many that they would
    // finish before it.
    const bool ahead_first = !backend_.traits().on_host || plan.crowding > 1;
    exchange_.route(*panel);
    if (ahead_first) update(Lane::kPanel, *panel, ahead, previous);
    backend_.order_after(Lane::kUpdate, backend_.mark(Lane::kPanel));
    const Updates updates = update_trailing(*panel, {ahead.end, system_.a.cols}, previous);
    if (!ahead_first) update(Lane::kPanel, *panel, ahead, previous);

    // Even when its columns are ready, the next panel must wait for its buffer.
    backend_.order_after(Lane::kPanel, looks_ahead ? previous.right : updates.right);
    prepare(*next);

    if (const Index left = plan.n - panel->cols.begin; left > kSmallestObservedOrder) {
      backend_.wait(previous.right);
      const double share = static_cast<double>(left) / static_cast<double>(plan.n);
      observer(1 - share * share * share);
    }
    previous = updates;
    std::swap(panel, next);
  }
  backend_.order_after(Lane::kPanel, previous.right);
}

/// Brings a panel whose columns are up to date to every rank, factored.
void Solver::prepare(Panel& panel) {
  if (panel.cols.empty()) return;
  if (system_.grid.my_col == panel.diagonal_col()) factor_panel(panel);
  if (system_.grid.shape.q > 1) broadcast_panel(panel);
}

/// Along the process row. The pivots go first, so a rank queues its receipt only once the panel is factored.
void Solver::broadcast_panel(Panel& panel) {
  const Grid& grid = system_.grid;
  const int root = panel.diagonal_col();
  grid.row.broadcast(panel.host_pivots, root, [this] { backend_.lend_thread(); });
  if (grid.my_col != root && grid.shape.p == 1) {
    backend_.copy_bytes(panel.pivots(), panel.host_pivots.data(), bytes_of<int>(panel.width()));
    backend_.find_fillers(panel.pivots(), panel.fillers(), panel.width());
  }
  transports_.row->broadcast({root, panel.top().data, panel.message_length(grid.my_row)});
}

/// Queues the update of `cols` on the update lane, and stores the panel's diagonal block.
Solver::Updates Solver::update_trailing(const Panel& panel, Range cols, const Updates& previous) {
  // Across ranks the columns go in two parts, so that the rows of one travel while the other is multiplied.
  // Moving the split makes both parts wait for the whole of the last update, so it moves seldom.
  Index split = system_.plan.splits_update && system_.grid.shape.p > 1 ? previous.split : cols.end;
  if (split - cols.begin <= cols.size() / 4) {
    split = std::min(cols.end, round_up(cols.end - cols.size() / 3, kAlignment));
  }

  update(Lane::kUpdate, panel, {cols.begin, split}, previous);
  const Mark left = backend_.mark(Lane::kUpdate);
  update(Lane::kUpdate, panel, {split, cols.end}, previous);
  const MatrixView diagonal = system_.a.block(system_.rows.local(panel.cols), system_.cols.local(panel.cols));
  if (!diagonal.empty()) backend_.copy(Lane::kUpdate, diagonal, panel.top());
  return {split, left, backend_.mark(Lane::kUpdate)};
}

/// Applies a panel to some local columns: interchange the rows, U12 = L11^-1 A12, and A22 -= L21 U12.
void Solver::update(Lane lane, const Panel& panel, Range cols, const Updates& previous) {
  if (cols.empty()) return;
  const Lane exchange_lane = exchange_.lane_for(lane);
  backend_.order_after(exchange_lane, previous.covering(cols));
  for (Range part = exchange_.first_part_of(cols); !part.empty();
       part = exchange_.first_part_of({part.end, cols.end})) {
    solve_pivot_rows(exchange_lane, panel, collect_pivot_rows(exchange_lane, part));
  }
  if (system_.grid.shape.p > 1) spread_pivot_rows(cols);
  if (exchange_lane != lane) backend_.order_after(lane, backend_.mark(exchange_lane));
  subtract_product(lane, panel, exchange_.place_for_u(cols),
                   system_.a.block(system_.rows_from(panel.cols.end), cols));
}

/// Block by block from the bottom: x1 = U11^-1 (b1 - U12 x2).
void Solver::substitute_back() {
  const Plan& plan = system_.plan;
  for (Index start = round_up(plan.n, plan.block) - plan.block; start >= 0; start -= plan.block) {
    const Range block{start, std::min(start + plan.block, plan.n)};
    const Range rows = system_.rows.local(block);
    const Range cols = system_.cols.local(block);
    double* const sums = row_sums_.data() + rows.begin;
    double* const x = system_.x + cols.begin;

    if (!rows.empty()) {
      const Range known = system_.cols_from(block.end);
      backend_.subtract_vector_product(system_.a.block(rows, known), system_.x + known.begin, sums);
      transports_.row->sum(sums, rows.size());
    }
    if (cols.empty()) continue;
    if (!rows.empty()) {
      backend_.copy_bytes(x, sums, bytes_of<double>(block.size()));
      backend_.solve_upper(system_.a.block(rows, cols), x);
    }
    transports_.col->sum(x, cols.size());  // The other ranks' part of x is still zero.
  }
  backend_.finish(Lane::kPanel);
}

}  // namespace hpl
