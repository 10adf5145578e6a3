// Chooses the blocking and the arithmetic of a test, from what every rank's device can do.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "hpl/comm/grid.h"
#include "hpl/lu/plan.h"

namespace hpl {

/// Chooses plans that every rank of a grid can follow.
class Planner {
 public:
  /// Collective. Takes note of the memory that is free now.
  Planner(const Grid& grid, const Backend& backend, Arithmetic arithmetic, Tuning tuning = {});

  /// The fastest plan that fits, if any does.
  std::optional<Plan> plan(Index n, Index requested_block) const;
  /// For an order with no plan: what it runs short of, and the largest order that does fit.
  std::string explain_misfit(Index n, Index requested_block) const;

 private:
  Planner(const Grid& grid, const Backend& backend, Arithmetic arithmetic, Tuning tuning, int sharers);

  bool is_single_rank() const { return shape_.p == 1 && shape_.q == 1; }
  Index largest_order(Index requested_block) const;
  Plan plan_with_width(Index n, Index width) const;
  std::optional<Plan> emulated_plan(Index n, Index requested_block) const;
  std::size_t spare_bytes(const Footprint& footprint) const;
  Index typical_order(Index n) const;
  bool fits(const Plan& plan) const;

  const Backend& backend_;
  GridShape shape_;
  std::size_t available_bytes_;
  Index tallest_panel_;
  bool shares_device_;
  bool works_in_background_;  ///< Whether the update can go on while the calling thread does something else.
  Index crowding_;
  Arithmetic arithmetic_;
  Tuning tuning_;
  EmulationRange emulation_range_;
};

}  // namespace hpl
