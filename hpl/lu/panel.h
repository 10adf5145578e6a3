// A block column on its way through the factorisation.

#pragma once

#include <vector>

#include "hpl/core/buffer.h"
#include "hpl/lu/system.h"

namespace hpl {

class Panel {
 public:
  explicit Panel(const System& system) : system_(system), rows_(system.backend, 2 * system.plan.widest) {}

  /// Makes this the panel of the global columns `range`, held in `buffer`. Its rows start at the diagonal.
  void move_to(Range range, double* buffer) {
    cols = range;
    values_ = buffer;
    host_pivots.resize(static_cast<std::size_t>(width()));
  }

  Index width() const { return cols.size(); }
  /// The process row and column that hold the diagonal block.
  int diagonal_row() const { return system_.rows.owner(cols.begin); }
  int diagonal_col() const { return system_.cols.owner(cols.begin); }

  MatrixView top() const { return packed_rows(values_, width(), width()); }
  /// The buffer as process row `p` fills it. Column-major, because a pivot search runs down a column, and
  /// because the update is then the fastest form of matrix product.
  MatrixView body(int p) const {
    const Index rows = system_.rows.seen_by(p).local({cols.begin, system_.plan.n}).size();
    return {values_ + round_up(width() * width(), kAlignment), rows, width(),
            round_up(rows > 0 ? rows : 1, kAlignment), Layout::kColumnMajor};
  }
  MatrixView body() const { return body(system_.grid.my_row); }
  /// My multipliers below the diagonal block.
  MatrixView lower() const { return body().row_block({system_.rows.local(cols).size(), body().rows}); }

  /// The top and the body of process row `p` are one run of this many values.
  Index message_length(int p) const { return body(p).data - top().data + body(p).stride * width(); }

  /// With P = 1, the interchanges are made from these two; see hpl/core/fillers.h.
  int* pivots() const { return rows_.data(); }
  int* fillers() const { return rows_.data() + width(); }

  Range cols;
  /// Global rows, counted from the diagonal. Left unset on a single rank, whose host never needs them.
  std::vector<int> host_pivots;

 private:
  const System& system_;
  double* values_ = nullptr;
  Buffer<int> rows_;
};

}  // namespace hpl
