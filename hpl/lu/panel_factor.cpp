#include "hpl/lu/panel_factor.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "hpl/core/recursion.h"

namespace hpl {
namespace {

/// Agrees on each pivot with one reduction over the process column.
class ColumnPeers final : public PivotPeers {
 public:
  ColumnPeers(const System& system, Panel& panel) : system_(system), panel_(panel) {
    HPL_MPI(MPI_Op_create, &keep_better, 1, &keep_better_);
  }
  ColumnPeers(const ColumnPeers&) = delete;
  ColumnPeers& operator=(const ColumnPeers&) = delete;
  ~ColumnPeers() override { MPI_Op_free(&keep_better_); }

  bool agree(double magnitude, int row, double* host_values, int count) override {
    const Index start = panel_.cols.begin;
    Offer offer{-1, 0, {}};
    if (row != kNoRow) {
      // NaN has no order, and every rank must come to the same winner.
      offer.magnitude = std::isnan(magnitude) ? std::numeric_limits<double>::infinity() : magnitude;
      offer.row = system_.rows.global(system_.rows.count_below(start) + row);
      std::copy_n(host_values, count, offer.values);
    }
    HPL_MPI(MPI_Allreduce, MPI_IN_PLACE, &offer, 1, offer_type_.handle, keep_better_,
            system_.grid.col.handle());
    std::copy_n(offer.values, count, host_values);
    panel_.host_pivots[agreed_++] = static_cast<int>(offer.row - start);
    return system_.rows.owns(offer.row);
  }

  /// Each of these rows of the top is on one rank and zero on the others. Gives all of them to every rank.
  void share(MatrixView rows) const {
    sum_across(system_.grid.col, system_.backend, rows.data, rows.rows * rows.cols);
  }

 private:
  struct Offer {
    double magnitude;
    Index row;
    double values[kMostValues];
  };

  /// One element, so that MPI cannot cut an offer in two.
  struct OfferType {
    OfferType() {
      HPL_MPI(MPI_Type_contiguous, sizeof(Offer), MPI_BYTE, &handle);
      HPL_MPI(MPI_Type_commit, &handle);
    }
    OfferType(const OfferType&) = delete;
    OfferType& operator=(const OfferType&) = delete;
    ~OfferType() { MPI_Type_free(&handle); }

    MPI_Datatype handle = MPI_DATATYPE_NULL;
  };

  static void keep_better(void* other, void* best, int* /*count*/, MPI_Datatype* /*type*/) {
    Offer a;
    Offer b;
    std::memcpy(&a, other, sizeof a);  // MPI's own buffers are aligned only for bytes.
    std::memcpy(&b, best, sizeof b);
    if (a.magnitude > b.magnitude || (a.magnitude == b.magnitude && a.row < b.row)) {
      std::memcpy(best, &a, sizeof a);
    }
  }

  const System& system_;
  Panel& panel_;
  OfferType offer_type_;
  MPI_Op keep_better_ = MPI_OP_NULL;
  std::size_t agreed_ = 0;
};

void factor_by_halves(Backend& backend, PanelView panel, Range cols, Index leaf_width, ColumnPeers* peers) {
  if (cols.size() <= leaf_width) {
    backend.factor_leaf(panel, cols, peers);
    if (peers) peers->share(panel.top.row_block(cols));
    return;
  }
  const auto [left, right] = halve(cols, leaf_width);
  factor_by_halves(backend, panel, left, leaf_width, peers);
  const MatrixView u = panel.top.block(left, right);
  backend.solve_lower(Lane::kPanel, panel.top.block(left, left), u, u);
  backend.subtract_product(Lane::kPanel, panel.body.col_block(left), u, panel.body.col_block(right));
  factor_by_halves(backend, panel, right, leaf_width, peers);
}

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

PanelFactor::PanelFactor(const System& system, const Footprint& footprint, Transport& transport,
                         RowExchange& exchange)
    : system_(system),
      transport_(transport),
      exchange_(exchange),
      gathered_(system.backend, footprint.gathered_panel),
      global_rows_(system.backend, list_global_rows(system)) {}

void PanelFactor::factor(Panel& panel) {
  system_.backend.copy(Lane::kPanel, panel.body(),
                       system_.a.block(system_.rows_from(panel.cols.begin), system_.cols.local(panel.cols)));
  if (system_.grid.shape.p == 1) {
    factor_alone(panel, panel.body());
  } else if (system_.plan.pivoting == Pivoting::kGathered) {
    factor_gathered(panel);
  } else {
    factor_by_column(panel);
  }
}

void PanelFactor::factor_alone(Panel& panel, MatrixView body) {
  Backend& backend = system_.backend;
  factor_by_halves(backend, {body, panel.top(), panel.pivots()}, {0, panel.width()},
                   backend.leaf_width(body.rows, false), nullptr);
  backend.find_fillers(panel.pivots(), panel.fillers(), panel.width());
  backend.copy_rows(Lane::kPanel, {body, panel.pivots()}, {body, panel.fillers()}, panel.width());
  if (system_.grid.all.size() > 1) panel.host_pivots = download(backend, panel.pivots(), panel.width());
}

void PanelFactor::factor_by_column(Panel& panel) {
  Backend& backend = system_.backend;
  const auto leaf_width = static_cast<double>(backend.leaf_width(panel.body().rows, true));
  ColumnPeers peers(system_, panel);
  factor_by_halves(backend, {panel.body(), panel.top(), panel.pivots()}, {0, panel.width()},
                   static_cast<Index>(system_.grid.col.min(leaf_width)), &peers);
  exchange_.route(panel);
  exchange_.fill_panel_holes();
}

void PanelFactor::factor_gathered(Panel& panel) {
  Backend& backend = system_.backend;
  const Grid& grid = system_.grid;
  const int root = panel.diagonal_row();
  const auto body_of = [&](int p, int peer) {
    return Message{grid.rank_in_my_col(peer), panel.body(p).data, panel.body(p).stride * panel.width()};
  };
  const auto all_of = [&](int p, int peer) {
    return Message{grid.rank_in_my_col(peer), panel.top().data, panel.message_length(p)};
  };

  if (grid.my_row != root) {
    transport_.send(body_of(grid.my_row, root));
    transport_.receive(all_of(grid.my_row, root));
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
      if (p != root) transport_.receive(body_of(p, p));
      backend.copy_rows(Lane::kPanel, rows_of(p), {panel.body(p)}, panel.body(p).rows);
    }
    factor_alone(panel, gathered.row_block(rows));
    for (int distance = 1; distance <= grid.shape.p; ++distance) {
      const int p = (root + distance) % grid.shape.p;
      backend.copy_rows(Lane::kPanel, {panel.body(p)}, rows_of(p), panel.body(p).rows);
      if (p != root) transport_.send(all_of(p, p));
    }
  }
  grid.col.broadcast(panel.host_pivots, root, [] {});
}

}  // namespace hpl
