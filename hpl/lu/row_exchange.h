// Applies a panel's row interchanges to other columns: every rank of a process column gets all the pivot
// rows, and the displaced top rows go down into the holes that these leave.

#pragma once

#include <algorithm>
#include <vector>

#include "hpl/comm/transport.h"
#include "hpl/lu/panel.h"

namespace hpl {

class RowExchange {
 public:
  RowExchange(const System& system, const Footprint& footprint, Transport& transport);

  /// Messages go out from the panel lane; an exchange within one rank stays on the lane that needs it.
  Lane lane_for(Lane consumer) const { return is_local() ? consumer : Lane::kPanel; }

  /// Works out who sends what for this panel. The calls below then apply to it.
  void route(const Panel& panel);

  struct PivotRows {
    MatrixView rows;   ///< In pivot order.
    MatrixView spare;  ///< Room of the same shape, if P > 1.
  };
  /// As much of the start of the local columns `cols` as can be exchanged at once. All of them, if P > 1.
  Range first_part_of(Range cols) const {
    return {cols.begin, std::min(cols.end, round_up(cols.begin + 1, buffer_cols_))};
  }
  /// For such a part, on lane_for(consumer). The result lasts until its columns, or those of another part of
  /// the same range, are exchanged.
  PivotRows exchange(Lane consumer, Range cols);

  /// What holds `PivotRows::rows`, for other uses while there are none: Footprint::pivot_rows values.
  double* pivot_row_buffer() const { return pivot_rows_.data(); }

  /// Fills the holes in the panel's own multipliers, for P > 1.
  void fill_panel_holes();

 private:
  bool is_local() const { return system_.grid.shape.p == 1; }
  void pack_displaced(MatrixView matrix, MatrixView buffer);
  void send_displaced(MatrixView buffer);
  void unpack_displaced(MatrixView matrix, MatrixView buffer);
  void share_pivot_rows(MatrixView buffer);
  Message message(int p, MatrixView rows) const;

  const System& system_;
  Transport& transport_;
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
