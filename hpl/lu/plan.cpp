#include "hpl/lu/plan.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "hpl/core/block_cyclic.h"
#include "hpl/core/format.h"

namespace hpl {
namespace {

/// Panels are narrowed down to this to save memory.
constexpr Index kNarrowestForMemory = 128;
/// On one rank, blocks only cut up the back substitution.
constexpr Index kSingleRankBlock = 4096;
/// A gathered panel is P times a rank's own, so gathering stays within a fixed factor of a rank's share.
constexpr int kMostRowsToGather = 4;

}  // namespace

Range Plan::panel_at(Index start, const Backend& backend) const {
  const Index width = tapers ? std::min(widest, backend.panel_width(n - start)) : widest;
  return {start, std::min({start + width, round_up(start + 1, block), n})};
}

Footprint::Footprint(const Plan& plan, GridShape shape)
    : local_rows(BlockCyclic{plan.block, shape.p, 0}.count_below(plan.n)),
      local_cols(round_up(BlockCyclic{plan.block, shape.q, 0}.count_below(plan.n + 1), kAlignment)),
      panel(round_up(plan.widest * plan.widest, kAlignment) + round_up(local_rows, kAlignment) * plan.widest),
      pivot_rows(plan.widest * local_cols),
      exchanged_rows(shape.p > 1 ? pivot_rows : 0),
      gathered_panel(plan.pivoting == Pivoting::kGathered
                         ? round_up(plan.n, kAlignment) * plan.widest + kAlignment
                         : 0) {}

std::size_t Footprint::bytes() const {
  // The vectors and index lists come to less than this many values for each local row and column.
  constexpr Index kVectors = 8;
  const Index workspace =
      2 * panel + pivot_rows + exchanged_rows + gathered_panel + kVectors * (local_rows + local_cols);
  constexpr std::size_t kMostValues = std::numeric_limits<std::size_t>::max() / sizeof(double);
  return std::min(static_cast<std::size_t>(local_rows * local_cols + workspace), kMostValues) *
         sizeof(double);
}

int count_sharers(const Communicator& ranks, const Backend& backend) {
  const std::vector<int> ids = ranks.node().gather_all(backend.traits().memory_id);
  return static_cast<int>(std::count(ids.begin(), ids.end(), backend.traits().memory_id));
}

Planner::Planner(const Grid& grid, const Backend& backend)
    : Planner(grid, backend, count_sharers(grid.all, backend)) {}

Planner::Planner(const Grid& grid, const Backend& backend, int sharers)
    : backend_(backend),
      shape_(grid.shape),
      available_bytes_(
          static_cast<std::size_t>(grid.all.min(static_cast<double>(backend.available_bytes()) / sharers))),
      tallest_panel_(static_cast<Index>(grid.all.min(static_cast<double>(backend.traits().tallest_panel)))),
      shares_device_(grid.all.any(!backend.traits().on_host && sharers > 1)),
      works_in_background_(grid.all.any(!backend.traits().on_host || backend.traits().threads > 1)) {}

std::optional<Plan> Planner::plan(Index n, Index requested_block) const {
  // Wide blocks load a grid's devices unevenly near the end, so their width is chosen for half way through.
  const double divisor = (is_single_rank() || shares_device_ ? 1 : 2) * std::sqrt(shape_.p * shape_.q);
  Index width = backend_.panel_width(static_cast<Index>(static_cast<double>(n) / divisor));
  // A problem too small to deal out in the best blocks is a test of the grid, which NB should still shape.
  if (n < 2 * width * std::max(shape_.p, shape_.q)) width = std::min(width, requested_block);
  for (;; width /= 2) {
    const Plan plan = plan_with_width(n, width);
    if (fits(plan)) return plan;
    if (width <= kNarrowestForMemory) return {};
  }
}

std::string Planner::explain_misfit(Index n, Index requested_block) const {
  const std::size_t needed = Footprint(plan_with_width(n, kNarrowestForMemory), shape_).bytes();
  const std::string cause =
      needed > available_bytes_
          ? format("each rank needs %.2f GiB of %s memory and has %.2f GiB",
                   static_cast<double>(needed) / 0x1p30, backend_.traits().on_host ? "host" : "GPU",
                   static_cast<double>(available_bytes_) / 0x1p30)
          : "this device factors at most " + std::to_string(tallest_panel_) +
                " rows on a rank, so P must be larger";
  return "N = " + std::to_string(n) + " does not fit on this grid: " + cause +
         "; the largest N that does is " + std::to_string(largest_order(requested_block));
}

Index Planner::largest_order(Index requested_block) const {
  Index fitting = 0;
  for (Index step = Index{1} << 30; step > 0; step /= 2) {
    if (plan(fitting + step, requested_block)) fitting += step;
  }
  return fitting;
}

Plan Planner::plan_with_width(Index n, Index width) const {
  const bool gather = shares_device_ && shape_.p > 1 && shape_.p <= kMostRowsToGather && n <= tallest_panel_;
  Plan plan;
  plan.n = n;
  plan.block = is_single_rank() ? round_up(kSingleRankBlock, width) : width;
  plan.widest = width;
  plan.tapers = is_single_rank();
  plan.pivoting = gather ? Pivoting::kGathered : Pivoting::kByColumn;
  plan.looks_ahead = works_in_background_ || shape_.q > 1;
  plan.splits_update = works_in_background_;
  return plan;
}

bool Planner::fits(const Plan& plan) const {
  const Footprint footprint(plan, shape_);
  return footprint.bytes() <= available_bytes_ && footprint.local_rows <= tallest_panel_;
}

}  // namespace hpl
