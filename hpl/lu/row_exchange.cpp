#include "hpl/lu/row_exchange.h"

#include "hpl/core/fillers.h"

namespace hpl {
namespace {

constexpr Index kListCount = 4;

Message message(int p, MatrixView rows) { return {p, rows.data, rows.rows * rows.cols}; }

}  // namespace

RowExchange::RowExchange(const System& system, const Footprint& footprint, Transport& column)
    : system_(system),
      column_(column),
      buffer_cols_(footprint.pivot_row_cols),
      pivot_rows_(system.memory, footprint.pivot_rows),
      exchanged_rows_(system.memory, footprint.exchanged_rows),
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

MatrixView RowExchange::place_for_u(Range cols) const {
  const Range rows = system_.rows.local(panel_->cols);
  return rows.empty() ? in_buffer(pivot_rows_, cols) : system_.a.block(rows, cols);
}

RowExchange::PivotRows RowExchange::collect(Lane lane, Range cols) {
  Backend& backend = system_.backend;
  const Range rows = system_.rows_from(panel_->cols.begin);
  const MatrixView matrix = system_.a.block(rows, cols);
  const MatrixView scratch = in_buffer(pivot_rows_, cols);
  if (is_local()) {
    backend.take_pivot_rows(lane, scratch, matrix, panel_->pivots(), panel_->fillers());
    return {scratch, place_for_u(cols)};
  }

  const Range mine = pivots_of_[system_.grid.my_row];
  for (int p = 0; p < system_.grid.shape.p; ++p) {
    backend.copy_rows(lane, {stripe_rows(p, cols).row_block(mine)},
                      {system_.a.block(rows, stripe_of(p, cols)), pivot_sources_ + mine.begin}, mine.size());
  }
  pack_displaced(matrix, scratch);
  column_.side_by_side([&] {
    send_displaced(scratch);
    send_pivot_rows(cols);
  });
  unpack_displaced(matrix, scratch);

  const MatrixView my_stripe = stripe_rows(system_.grid.my_row, cols);
  const MatrixView ordered = packed_rows(scratch.data, my_stripe.rows, my_stripe.cols);
  backend.copy_rows(lane, {ordered}, {my_stripe, pivot_places_}, ordered.rows);
  return {ordered, my_stripe};
}

void RowExchange::spread(Range cols) {
  std::vector<Message> stripes(static_cast<std::size_t>(system_.grid.shape.p));
  for (int p = 0; p < system_.grid.shape.p; ++p) stripes[p] = message(p, stripe_rows(p, cols));
  column_.broadcast_each(stripes);
  for (int p = 0; p < system_.grid.shape.p; ++p) {
    const Range stripe = stripe_of(p, cols);
    system_.backend.copy(Lane::kPanel,
                         place_for_u(cols).col_block({stripe.begin - cols.begin, stripe.end - cols.begin}),
                         stripe_rows(p, cols));
  }
}

void RowExchange::fill_panel_holes() {
  // The panel's own columns are never exchanged again, so their stretch of the buffer is free.
  const MatrixView buffer = in_buffer(exchanged_rows_, system_.cols.local(panel_->cols));
  pack_displaced(panel_->body(), buffer);
  column_.side_by_side([&] { send_displaced(buffer); });
  unpack_displaced(panel_->body(), buffer);
}

void RowExchange::pack_displaced(MatrixView matrix, MatrixView buffer) {
  if (system_.grid.my_row != panel_->diagonal_row()) return;
  system_.backend.copy_rows(Lane::kPanel, {buffer}, {matrix, filler_rows_}, holes_of_.back().end);
}

void RowExchange::send_displaced(MatrixView buffer) {
  const int me = system_.grid.my_row;
  const int root = panel_->diagonal_row();
  if (me != root) return column_.receive(message(root, buffer.row_block(holes_of_[me])));
  for (int p = 0; p < system_.grid.shape.p; ++p) {
    if (p != me) column_.send(message(p, buffer.row_block(holes_of_[p])));
  }
}

void RowExchange::unpack_displaced(MatrixView matrix, MatrixView buffer) {
  const Range mine = holes_of_[system_.grid.my_row];
  system_.backend.copy_rows(Lane::kPanel, {matrix, hole_rows_ + mine.begin}, {buffer.row_block(mine)},
                            mine.size());
}

void RowExchange::send_pivot_rows(Range cols) {
  const Communicator& ranks = column_.ranks;
  const int me = ranks.rank();
  for (int distance = 1; distance < ranks.size(); ++distance) {
    const int receiver = ranks.after(distance);
    const int sender = ranks.before(distance);
    column_.exchange(message(receiver, stripe_rows(receiver, cols).row_block(pivots_of_[me])),
                     message(sender, stripe_rows(me, cols).row_block(pivots_of_[sender])));
  }
}

/// Room for the panel's rows. Each column has a fixed stretch of a buffer, so the two lanes cannot collide.
MatrixView RowExchange::in_buffer(const Buffer<double>& buffer, Range cols) const {
  return packed_rows(buffer.data() + cols.begin % buffer_cols_ * system_.plan.widest, panel_->width(),
                     cols.size());
}

/// The columns that process row `p` solves. There may be none.
Range RowExchange::stripe_of(int p, Range cols) const {
  const Index length = round_up(divide_up(cols.size(), system_.grid.shape.p), kAlignment);
  return {std::min(cols.begin + p * length, cols.end), std::min(cols.begin + (p + 1) * length, cols.end)};
}

MatrixView RowExchange::stripe_rows(int p, Range cols) const {
  return in_buffer(exchanged_rows_, stripe_of(p, cols));
}

}  // namespace hpl
