#include "hpl/lu/plan.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "hpl/core/block_cyclic.h"

namespace hpl {
namespace {

Index panel_values(Index rows, Index width) {
  return round_up(width * width, kAlignment) + round_up(rows, kAlignment) * width;
}

}  // namespace

Range Plan::panel_at(Index start, const Backend& backend) const {
  const Index width = start < emulation.end || !tapers
                          ? widest
                          : std::min(widest, backend.panel_width((n - start) / crowding));
  return {start, std::min({start + width, round_up(start + 1, block), n})};
}

Footprint::Footprint(const Plan& plan, GridShape shape)
    : local_rows(BlockCyclic{plan.block, shape.p, 0}.count_below(plan.n)),
      local_cols(round_up(BlockCyclic{plan.block, shape.q, 0}.count_below(plan.n + 1), kAlignment)),
      panel(panel_values(local_rows, plan.widest)),
      second_panel(plan.looks_ahead ? panel : 0),
      pivot_row_cols(local_cols),
      pivot_rows(plan.widest * local_cols),
      exchanged_rows(shape.p > 1 ? pivot_rows : 0),
      gathered_panel(
          plan.pivoting == Pivoting::kGathered ? round_up(plan.n, kAlignment) * plan.widest + kAlignment : 0),
      emulation(static_cast<Index>(plan.emulation.workspace_bytes / sizeof(double))) {
  if (!plan.emulation.serial) return;
  const Index native_order = std::max<Index>(0, plan.n - plan.emulation.end);
  second_panel = panel_values(native_order, plan.emulation.widest_native);
  // The native panels look ahead, so all their columns need a place of their own, b included.
  pivot_row_cols =
      std::max(round_up(native_order + 1, kAlignment), emulation / plan.widest / kAlignment * kAlignment);
  pivot_rows = std::max(plan.widest * pivot_row_cols, std::exchange(emulation, 0));
}

Index Footprint::workspace() const {
  // The vectors and index lists come to less than this many values for each local row and column.
  constexpr Index kVectors = 8;
  return panel + second_panel + pivot_rows + exchanged_rows + gathered_panel + emulation +
         kVectors * (local_rows + local_cols);
}

std::size_t Footprint::bytes() const {
  constexpr std::size_t kMostValues = std::numeric_limits<std::size_t>::max() / sizeof(double);
  return std::min(static_cast<std::size_t>(local_rows * local_cols + workspace()), kMostValues) *
         sizeof(double);
}

std::size_t least_bytes_on_a_rank(Index n, GridShape shape) {
  return Footprint({n, kNarrowestForMemory, kNarrowestForMemory}, shape).bytes();
}

}  // namespace hpl
