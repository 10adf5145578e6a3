// Applies a panel's row interchanges to other columns. The pivot rows come out of the matrix to become rows
// of U, and the displaced top rows go down into the holes that these leave.
//
// With P > 1 the columns are cut into P stripes. Each rank of the process column collects the pivot rows of
// one stripe and solves for that part of U, and then the parts are spread to all of them.

#pragma once

#include <algorithm>
#include <vector>

#include "hpl/comm/transport.h"
#include "hpl/lu/panel.h"

namespace hpl {

class RowExchange {
 public:
  RowExchange(const System& system, const Footprint& footprint, Transport& column);

  /// Messages go out from the panel lane; an exchange within one rank stays on the lane that needs it.
  Lane lane_for(Lane consumer) const { return is_local() ? consumer : Lane::kPanel; }

  /// Works out who sends what for this panel. The calls below then apply to it.
  void route(const Panel& panel);

  struct PivotRows {
    MatrixView unsolved;  ///< In pivot order.
    MatrixView solved;    ///< Where the triangular solve is to put them.
  };
  /// As much of the start of the local columns `cols` as can be exchanged at once. All of them, if P > 1.
  Range first_part_of(Range cols) const {
    return {cols.begin, std::min(cols.end, round_up(cols.begin + 1, buffer_cols_))};
  }
  /// Where the panel's rows of U go, for these local columns. Only one process row keeps them in the matrix.
  MatrixView place_for_u(Range cols) const;
  /// Makes the interchanges in such a part, on a lane from lane_for(). Returns the pivot rows that I must
  /// solve.
  PivotRows collect(Lane lane, Range cols);
  /// Brings what every rank has solved to place_for_u(cols), on the panel lane.
  void spread(Range cols);

  /// What holds `PivotRows::unsolved`, for other uses while there are none: Footprint::pivot_rows values.
  double* pivot_row_buffer() const { return pivot_rows_.data(); }

  /// Fills the holes in the panel's own multipliers, for P > 1.
  void fill_panel_holes();

 private:
  bool is_local() const { return system_.grid.shape.p == 1; }
  void pack_displaced(MatrixView matrix, MatrixView buffer);
  void send_displaced(MatrixView buffer);
  void unpack_displaced(MatrixView matrix, MatrixView buffer);
  void send_pivot_rows(Range cols);
  MatrixView in_buffer(const Buffer<double>& buffer, Range cols) const;
  Range stripe_of(int p, Range cols) const;
  MatrixView stripe_rows(int p, Range cols) const;

  const System& system_;
  Transport& column_;
  Index buffer_cols_;
  Buffer<double> pivot_rows_;
  Buffer<double> exchanged_rows_;
  const Panel* panel_ = nullptr;

  // In the buffers, rows are grouped by the process row that holds the pivot or the hole.
  std::vector<Range> pivots_of_;
  std::vector<Range> holes_of_;
  std::vector<int> host_lists_;
  Mark lists_uploaded_;
  Buffer<int> lists_;
  const int* pivot_sources_ = nullptr;  ///< By place in the buffer: the row on its owner.
  const int* pivot_places_ = nullptr;   ///< By pivot: its place in the buffer.
  const int* hole_rows_ = nullptr;      ///< By place in the buffer: the hole's row on its owner.
  const int* filler_rows_ = nullptr;    ///< By place in the buffer: the top row that fills it.
};

}  // namespace hpl
