#include "hpl/lu/panel_factor.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "hpl/core/panel_recursion.h"

namespace hpl {
namespace {

/// Agrees on each pivot with the other ranks of the process column.
class ColumnPeers final : public PivotPeers {
 public:
  ColumnPeers(const System& system, Transport& column, Panel& panel)
      : system_(system), column_(column), panel_(panel) {}

  bool agree(double magnitude, int row, double* host_values, int count) override {
    const Index start = panel_.cols.begin;
    Offer best{-1, 0, {}};
    if (row != kNoRow) {
      // NaN has no order, and every rank must come to the same winner.
      best.magnitude = std::isnan(magnitude) ? std::numeric_limits<double>::infinity() : magnitude;
      best.row = system_.rows.global(system_.rows.count_below(start) + row);
      std::copy_n(host_values, count, best.values);
    }
    // Each round doubles the number of offers that a rank has heard of. To hear of one twice does no harm.
    const Communicator& ranks = column_.ranks;
    for (int distance = 1; distance < ranks.size(); distance *= 2) {
      Offer other;
      ranks.exchange(Tag::kPivot, {ranks.after(distance), &best, sizeof best},
                     {ranks.before(distance), &other, sizeof other});
      if (other.beats(best)) best = other;
    }
    std::copy_n(best.values, count, host_values);
    panel_.host_pivots[agreed_++] = static_cast<int>(best.row - start);
    return system_.rows.owns(best.row);
  }

  void share(MatrixView rows) override { column_.sum(rows.data, rows.rows * rows.cols); }

 private:
  struct Offer {
    bool beats(const Offer& other) const {
      return magnitude > other.magnitude || (magnitude == other.magnitude && row < other.row);
    }

    double magnitude;
    Index row;
    double values[kMostValues];
  };

  const System& system_;
  Transport& column_;
  Panel& panel_;
  std::size_t agreed_ = 0;
};

Index most_local_rows(const System& system) { return system.rows.seen_by(0).count_below(system.plan.n); }

/// For gathered pivoting: the global rows of each process row, a stretch of equal length for each.
std::vector<int> list_global_rows(const System& system) {
  std::vector<int> rows;
  for (int p = 0; p < system.grid.shape.p && system.plan.pivoting == Pivoting::kGathered; ++p) {
    for (Index i = 0; i < most_local_rows(system); ++i)
      rows.push_back(static_cast<int>(system.rows.seen_by(p).global(i)));
  }
  return rows;
}

}  // namespace

PanelFactor::PanelFactor(const System& system, const Footprint& footprint, Transport& column,
                         RowExchange& exchange)
    : system_(system),
      column_(column),
      exchange_(exchange),
      gathered_(system.memory, footprint.gathered_panel),
      global_rows_(system.backend, list_global_rows(system)) {}

void PanelFactor::factor(Panel& panel) {
  system_.backend.copy(Lane::kPanel, panel.body(),
                       system_.a.block(system_.rows_from(panel.cols.begin), system_.cols.local(panel.cols)));
  if (system_.grid.shape.p == 1) {
    factor_alone(panel, panel.body());
  } else if (system_.plan.pivoting == Pivoting::kGathered) {
    factor_gathered(panel);
  } else {
    factor_distributed(panel);
  }
}

void PanelFactor::factor_alone(Panel& panel, MatrixView body) {
  Backend& backend = system_.backend;
  factor_by_halves(backend, {body, panel.top(), panel.pivots()}, {0, panel.width()}, nullptr);
  backend.find_fillers(panel.pivots(), panel.fillers(), panel.width());
  backend.copy_rows(Lane::kPanel, {body, panel.pivots()}, {body, panel.fillers()}, panel.width());
  if (system_.grid.all.size() > 1) panel.host_pivots = download(backend, panel.pivots(), panel.width());
}

void PanelFactor::factor_distributed(Panel& panel) {
  ColumnPeers peers(system_, column_, panel);
  factor_by_halves(system_.backend, {panel.body(), panel.top(), panel.pivots()}, {0, panel.width()}, &peers);
  exchange_.route(panel);
  exchange_.fill_panel_holes();
}

void PanelFactor::factor_gathered(Panel& panel) {
  Backend& backend = system_.backend;
  const Grid& grid = system_.grid;
  const int root = panel.diagonal_row();
  const auto body_of = [&](int p, int peer) {
    return Message{peer, panel.body(p).data, panel.body(p).stride * panel.width()};
  };
  const auto all_of = [&](int p, int peer) {
    return Message{peer, panel.top().data, panel.message_length(p)};
  };

  if (grid.my_row != root) {
    column_.send(body_of(grid.my_row, root));
    column_.receive(all_of(grid.my_row, root));
  } else {
    // The gathered panel is indexed by global row, and placed so that its first row is aligned.
    const Range rows{panel.cols.begin, system_.plan.n};
    const MatrixView gathered{gathered_.data() + round_up(rows.begin, kAlignment) - rows.begin, rows.end,
                              panel.width(), round_up(rows.end, kAlignment), Layout::kColumnMajor};
    const auto rows_of = [&](int p) {
      const Index first = p * most_local_rows(system_) + system_.rows.seen_by(p).count_below(rows.begin);
      return RowSelection{gathered, global_rows_.data() + first};
    };
    // Every rank's rows pass through the root's body: its own first on the way in, and last on the way out.
    for (int distance = 0; distance < grid.shape.p; ++distance) {
      const int p = (root + distance) % grid.shape.p;
      if (p != root) column_.receive(body_of(p, p));
      backend.copy_rows(Lane::kPanel, rows_of(p), {panel.body(p)}, panel.body(p).rows);
    }
    factor_alone(panel, gathered.row_block(rows));
    for (int distance = 1; distance <= grid.shape.p; ++distance) {
      const int p = (root + distance) % grid.shape.p;
      backend.copy_rows(Lane::kPanel, {panel.body(p)}, rows_of(p), panel.body(p).rows);
      if (p != root) column_.send(all_of(p, p));
    }
  }
  grid.col.broadcast(panel.host_pivots, root, [] {});
}

}  // namespace hpl
