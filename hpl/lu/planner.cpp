#include "hpl/lu/planner.h"

#include <algorithm>
#include <cmath>

#include "hpl/core/buffer.h"
#include "hpl/core/format.h"
#include "hpl/core/modular.h"

namespace hpl {
namespace {

/// On one rank, blocks only cut up the back substitution.
constexpr Index kSingleRankBlock = 4096;
/// A gathered panel is P times a rank's own, so gathering stays within a fixed factor of a rank's share.
constexpr int kMostRowsToGather = 4;
/// See Plan::crowding.
constexpr Index kThreadsThatHideAPanel = 8;

/// A range that suits every rank's device.
EmulationRange agree_on_range(const Communicator& ranks, const Emulator* emulator) {
  if (emulator == nullptr) return {};
  const auto most = [&](Index mine) { return static_cast<Index>(ranks.max(static_cast<double>(mine))); };
  const EmulationRange mine = emulator->range();
  return {most(mine.smallest_order), most(mine.narrowest_panel), most(mine.widest_panel)};
}

/// With the fewest moduli the scaled residual is 6.7 sqrt(width) / n, give or take a fifth, and each further
/// one divides that by 14. It must stay below 0.01.
int moduli_needed(Index n, Index width) {
  constexpr double kHighestResidual = 0.0066;
  const double residual = 6.7 * std::sqrt(static_cast<double>(width)) / static_cast<double>(n);
  return residual <= kHighestResidual ? kFewestModuli : kFewestModuli + 1;
}

/// How many of `ranks` draw on the same memory as this one, itself included.
int count_sharers(const Communicator& ranks, const Backend& backend) {
  const std::vector<std::string> uuids = ranks.node().gather_all(backend.traits().uuid);
  return static_cast<int>(std::count(uuids.begin(), uuids.end(), backend.traits().uuid));
}

}  // namespace

Planner::Planner(const Grid& grid, const Backend& backend, Arithmetic arithmetic, Tuning tuning)
    : Planner(grid, backend, arithmetic, tuning, count_sharers(grid.all, backend)) {}

Planner::Planner(const Grid& grid, const Backend& backend, Arithmetic arithmetic, Tuning tuning, int sharers)
    : backend_(backend),
      shape_(grid.shape),
      available_bytes_(
          static_cast<std::size_t>(grid.all.min(static_cast<double>(backend.available_bytes(sharers))))),
      tallest_panel_(static_cast<Index>(grid.all.min(static_cast<double>(backend.traits().tallest_panel)))),
      shares_device_(grid.all.any(!backend.traits().on_host && sharers > 1)),
      works_in_background_(grid.all.any(!backend.traits().on_host || backend.traits().threads > 1)),
      crowding_(divide_up(static_cast<Index>(grid.all.max(std::max(1, backend.traits().threads))),
                          kThreadsThatHideAPanel)),
      arithmetic_(arithmetic),
      tuning_(tuning),
      emulation_range_(agree_on_range(grid.all, arithmetic.emulator)) {}

std::optional<Plan> Planner::plan(Index n, Index requested_block) const {
  if (tuning_.follows_nb && requested_block > kWidestPanel) return {};
  if (const std::optional<Plan> emulated = emulated_plan(n, requested_block)) return emulated;
  // Ranks that share a device wait for a turn on it at every message, so they gain from fewer steps.
  Index width = backend_.panel_width(typical_order(n) / crowding_) * (shares_device_ ? 2 : 1);
  if (tuning_.follows_nb) width = requested_block;
  // A problem too small to deal out in the best blocks is a test of the grid, which NB should still shape.
  if (n < 2 * width * std::max(shape_.p, shape_.q)) width = std::min(width, requested_block);
  for (;; width /= 2) {
    const Plan plan = plan_with_width(n, width);
    if (fits(plan)) return plan;
    if (width <= kNarrowestForMemory || tuning_.follows_nb) return {};
  }
}

std::string Planner::explain_misfit(Index n, Index requested_block) const {
  if (tuning_.follows_nb && requested_block > kWidestPanel) {
    return "--blocking=nb takes an NB of at most " + std::to_string(kWidestPanel);
  }
  const Plan smallest = plan_with_width(n, tuning_.follows_nb ? requested_block : kNarrowestForMemory);
  const std::size_t needed = Footprint(smallest, shape_).bytes();
  const std::string cause =
      needed > available_bytes_
          ? format("each rank needs %.2f GiB of %s memory and has %.2f GiB",
                   static_cast<double>(needed) / 0x1p30, backend_.traits().on_host ? "host" : "GPU",
                   static_cast<double>(available_bytes_) / 0x1p30)
          : "this device factors at most " + std::to_string(tallest_panel_) +
                (smallest.pivoting == Pivoting::kGathered ? " rows, and --pivoting=gathered gives it all"
                                                          : " rows on a rank, so P must be larger");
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
  const bool gather = shares_device_ && shape_.p <= kMostRowsToGather && n <= tallest_panel_;
  Plan plan;
  plan.n = n;
  plan.block = is_single_rank() ? round_up(kSingleRankBlock, width) : width;
  plan.widest = width;
  plan.tapers = is_single_rank() && !tuning_.follows_nb;
  if (shape_.p > 1)
    plan.pivoting = tuning_.pivoting.value_or(gather ? Pivoting::kGathered : Pivoting::kDistributed);
  plan.crowding = crowding_;
  plan.looks_ahead = works_in_background_ || shape_.q > 1;
  plan.splits_update = works_in_background_;
  return plan;
}

/// None if emulation was not asked for, would not gain, or does not fit.
std::optional<Plan> Planner::emulated_plan(Index n, Index requested_block) const {
  // Fewer panels do not repay the wait for the first, which is longer on a grid, and longest where ranks take
  // turns on a device.
  const Index fewest_panels = shares_device_ ? 8 : is_single_rank() ? 2 : 4;
  // A wider panel spreads the recombination over more of the product, but leaves more of the work native.
  constexpr Index kBestPanelCount = 15;
  constexpr Index kWidthStep = 1024;
  auto [smallest_order, narrowest, widest] = emulation_range_;
  if (tuning_.follows_nb) narrowest = widest = requested_block;
  const Index order = typical_order(n);
  const bool gains = order >= smallest_order + fewest_panels * narrowest;
  const bool is_forced = arithmetic_.smallest_order > 0;
  if (is_forced) smallest_order = arithmetic_.smallest_order;
  const Index end =
      n - static_cast<Index>(static_cast<double>(smallest_order) * std::sqrt(shape_.p * shape_.q));
  if (arithmetic_.emulator == nullptr || !(is_forced ? end > 0 : gains)) return {};

  const Index best = std::clamp(order / kBestPanelCount / kWidthStep * kWidthStep, narrowest, widest);
  for (Index width = best; width >= narrowest; width -= kWidthStep) {
    Plan plan = plan_with_width(n, width);
    plan.emulation.end = end;
    plan.emulation.moduli = arithmetic_.moduli > 0 ? arithmetic_.moduli : moduli_needed(n, width);
    plan.emulation.workspace_bytes = std::max(4 * Workspace::kFewestBytes, available_bytes_ / 32);
    // With no messages to hide, a GPU at its power limit gains less from overlap than from a wide panel.
    plan.emulation.serial = is_single_rank() && spare_bytes(Footprint(plan, shape_)) == 0;
    plan.emulation.widest_native =
        !plan.tapers ? width : std::min(width, backend_.panel_width(smallest_order));
    const std::size_t spare = spare_bytes(Footprint(plan, shape_));
    if (!fits(plan) || (spare == 0 && width > narrowest)) continue;
    plan.emulation.workspace_bytes += spare;
    return plan;
  }
  return {};
}

/// How much more workspace would fit, and keep it within a tenth of the memory.
std::size_t Planner::spare_bytes(const Footprint& footprint) const {
  const auto left = [](std::size_t limit, std::size_t used) { return limit - std::min(limit, used); };
  return std::min(left(available_bytes_ / 10, bytes_of<double>(footprint.workspace())),
                  left(available_bytes_, footprint.bytes()));
}

/// Of a rank's part. Wide blocks load a grid's devices unevenly near the end, so there it is the order half
/// way through.
Index Planner::typical_order(Index n) const {
  const double divisor = (is_single_rank() || shares_device_ ? 1 : 2) * std::sqrt(shape_.p * shape_.q);
  return static_cast<Index>(static_cast<double>(n) / divisor);
}

bool Planner::fits(const Plan& plan) const {
  const Footprint footprint(plan, shape_);
  const Index panel_rows = plan.pivoting == Pivoting::kGathered ? plan.n : footprint.local_rows;
  return footprint.bytes() <= available_bytes_ && panel_rows <= tallest_panel_;
}

}  // namespace hpl
