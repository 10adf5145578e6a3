#include "hpl/lu/row_exchange.h"

#include "hpl/core/fillers.h"

namespace hpl {
namespace {

constexpr Index kListCount = 4;

}  // namespace

RowExchange::RowExchange(const System& system, const Footprint& footprint, Transport& transport)
    : system_(system),
      transport_(transport),
      buffer_cols_(footprint.pivot_row_cols),
      pivot_rows_(system.backend, footprint.pivot_rows),
      exchanged_rows_(system.backend, footprint.exchanged_rows),
      lists_(system.backend, kListCount * system.plan.widest) {}

void RowExchange::route(const Panel& panel) {
  panel_ = &panel;
  if (is_local()) return;

  const Index width = panel.width();
  std::vector<int> fillers(static_cast<std::size_t>(width));
  find_fillers(panel.host_pivots.data(), fillers.data(), width);

  Backend& backend = system_.backend;
  backend.wait(lists_uploaded_);
  host_lists_.resize(static_cast<std::size_t>(kListCount * width));
  const auto list = [&](Index number, const int*& on_backend) {
    on_backend = lists_.data() + number * width;
    return host_lists_.data() + number * width;
  };
  int* const sources = list(0, pivot_sources_);
  int* const places = list(1, pivot_places_);
  int* const hole_rows = list(2, hole_rows_);
  int* const filler_rows = list(3, filler_rows_);

  pivots_of_.clear();
  holes_of_.clear();
  Range pivots;
  Range holes;
  for (int p = 0; p < system_.grid.shape.p; ++p) {
    const BlockCyclic rows = system_.rows.seen_by(p);
    pivots.begin = pivots.end;
    holes.begin = holes.end;
    for (Index i = 0; i < width; ++i) {
      const Index global = panel.cols.begin + panel.host_pivots[i];
      if (!rows.owns(global)) continue;
      const auto row = static_cast<int>(rows.local({panel.cols.begin, global}).size());
      places[i] = static_cast<int>(pivots.end);
      sources[pivots.end++] = row;
      if (fillers[i] == kNoRow) continue;
      hole_rows[holes.end] = row;
      filler_rows[holes.end++] = fillers[i];
    }
    pivots_of_.push_back(pivots);
    holes_of_.push_back(holes);
  }
  // Waiting for the copy here would cost ranks that share a device one more turn on it.
  backend.copy_bytes(lists_.data(), host_lists_.data(), bytes_of<int>(kListCount * width));
  lists_uploaded_ = backend.mark(Lane::kPanel);
}

RowExchange::PivotRows RowExchange::exchange(Lane consumer, Range cols) {
  Backend& backend = system_.backend;
  const Lane lane = lane_for(consumer);
  const Index width = panel_->width();
  const MatrixView matrix = system_.a.block(system_.rows_from(panel_->cols.begin), cols);
  // Each column has a fixed stretch of the buffers, so the exchanges of the two lanes cannot collide.
  const Index offset = cols.begin % buffer_cols_ * system_.plan.widest;
  const MatrixView ordered = packed_rows(pivot_rows_.data() + offset, width, cols.size());

  if (is_local()) {
    backend.take_pivot_rows(lane, ordered, matrix, panel_->pivots(), panel_->fillers());
    return {ordered, {}};
  }

  const MatrixView grouped = packed_rows(exchanged_rows_.data() + offset, width, cols.size());
  const Range mine = pivots_of_[system_.grid.my_row];
  backend.copy_rows(lane, {grouped.row_block(mine)}, {matrix, pivot_sources_ + mine.begin}, mine.size());
  pack_displaced(matrix, ordered);
  send_displaced(ordered);
  share_pivot_rows(grouped);
  unpack_displaced(matrix, ordered);
  backend.copy_rows(lane, {ordered}, {grouped, pivot_places_}, width);
  return {ordered, grouped};
}

void RowExchange::fill_panel_holes() {
  // The panel's own columns are never exchanged again, so their stretch of the buffer is free.
  const Index offset = system_.cols.count_below(panel_->cols.begin) * system_.plan.widest;
  const MatrixView buffer = packed_rows(exchanged_rows_.data() + offset, panel_->width(), panel_->width());
  pack_displaced(panel_->body(), buffer);
  send_displaced(buffer);
  unpack_displaced(panel_->body(), buffer);
}

void RowExchange::pack_displaced(MatrixView matrix, MatrixView buffer) {
  if (system_.grid.my_row != panel_->diagonal_row()) return;
  system_.backend.copy_rows(Lane::kPanel, {buffer}, {matrix, filler_rows_}, holes_of_.back().end);
}

void RowExchange::send_displaced(MatrixView buffer) {
  const int me = system_.grid.my_row;
  const int root = panel_->diagonal_row();
  if (me != root) return transport_.receive(message(root, buffer.row_block(holes_of_[me])));
  for (int p = 0; p < system_.grid.shape.p; ++p) {
    if (p != me) transport_.send(message(p, buffer.row_block(holes_of_[p])));
  }
}

void RowExchange::unpack_displaced(MatrixView matrix, MatrixView buffer) {
  const Range mine = holes_of_[system_.grid.my_row];
  system_.backend.copy_rows(Lane::kPanel, {matrix, hole_rows_ + mine.begin}, {buffer.row_block(mine)},
                            mine.size());
}

void RowExchange::share_pivot_rows(MatrixView buffer) {
  const int me = system_.grid.my_row;
  const int count = system_.grid.shape.p;
  for (int distance = 1; distance < count; ++distance) {
    const int sender = (me + count - distance) % count;
    transport_.exchange(message(me + distance, buffer.row_block(pivots_of_[me])),
                        message(sender, buffer.row_block(pivots_of_[sender])));
  }
}

Message RowExchange::message(int p, MatrixView rows) const {
  return {system_.grid.rank_in_my_col(p), rows.data, rows.rows * rows.cols};
}

}  // namespace hpl
