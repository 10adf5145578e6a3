// How a problem is cut up on a grid, and how much memory that takes.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "hpl/comm/grid.h"
#include "hpl/core/backend.h"
#include "hpl/core/emulator.h"

namespace hpl {

/// Strides are multiples of this many values, so that every row or column starts on a 128-byte line.
inline constexpr Index kAlignment = 16;

/// How a panel finds its pivots when several ranks hold its rows.
enum class Pivoting {
  kByColumn,  ///< One reduction for each column. Moves no bulk data, so it scales.
  kGathered,  ///< One rank factors the whole panel. For ranks that must wait their turn on a device.
};

/// Which panels are applied to the trailing matrix in emulated FP64. By default none is.
struct EmulationPlan {
  /// 0 for a panel that is applied in native FP64.
  int moduli_for(Range panel) const { return panel.begin < end ? moduli : 0; }

  Index end = 0;  ///< Those that start before this column.
  int moduli = 0;
  std::size_t workspace_bytes = 0;
  /// Whether these panels do without look-ahead, on a single rank. They then share one buffer, and the
  /// workspace is the buffer of the pivot rows, which are spent by then.
  bool serial = false;
  Index widest_native = 0;  ///< If serial: no later panel is wider.
};

struct Plan {
  Index n = 0;
  Index block = 1;      ///< Of the block-cyclic distribution. No panel crosses a block.
  Index widest = 1;     ///< No panel is wider.
  bool tapers = false;  ///< Whether panels narrow with the trailing matrix, as the back end prefers.
  Pivoting pivoting = Pivoting::kByColumn;
  // Each of these cuts the update into more products, which only pays if something then overlaps.
  bool looks_ahead = true;    ///< Whether the next panel's columns are updated apart from the rest.
  bool splits_update = true;  ///< Whether the rest go in two parts when their rows cross ranks.
  EmulationPlan emulation{};

  /// The columns of the panel that starts at `start`; empty at `n`.
  Range panel_at(Index start, const Backend& backend) const;
  bool looks_ahead_of(Range panel) const {
    return looks_ahead && (!emulation.serial || panel.begin >= emulation.end);
  }
};

/// The lengths of the large arrays, in values. They suffice for every rank.
struct Footprint {
  Footprint(const Plan& plan, GridShape shape);

  std::size_t bytes() const;
  /// All but the matrix.
  Index workspace() const;

  Index local_rows;
  Index local_cols;  ///< With b and padding.
  Index panel;
  Index second_panel;    ///< Only for look-ahead.
  Index pivot_row_cols;  ///< How many columns of the pivot rows are held at once. All, unless serial.
  Index pivot_rows;
  Index exchanged_rows;  ///< Only if P > 1.
  Index gathered_panel;  ///< Only for gathered pivoting.
  Index emulation;       ///< Only if it is not serial.
};

/// How many of `ranks` draw on the same memory as this one, itself included. Collective.
int count_sharers(const Communicator& ranks, const Backend& backend);

/// Chooses plans that every rank of a grid can follow.
class Planner {
 public:
  /// Collective. Takes note of the memory that is free now.
  Planner(const Grid& grid, const Backend& backend, Arithmetic arithmetic);

  /// The fastest plan that fits, if any does.
  std::optional<Plan> plan(Index n, Index requested_block) const;
  /// For an order with no plan: what it runs short of, and the largest order that does fit.
  std::string explain_misfit(Index n, Index requested_block) const;

 private:
  Planner(const Grid& grid, const Backend& backend, Arithmetic arithmetic, int sharers);

  bool is_single_rank() const { return shape_.p == 1 && shape_.q == 1; }
  Index largest_order(Index requested_block) const;
  Plan plan_with_width(Index n, Index width) const;
  std::optional<Plan> emulated_plan(Index n) const;
  std::size_t spare_bytes(const Footprint& footprint) const;
  Index typical_order(Index n) const;
  bool fits(const Plan& plan) const;

  const Backend& backend_;
  GridShape shape_;
  std::size_t available_bytes_;
  Index tallest_panel_;
  bool shares_device_;
  bool works_in_background_;  ///< Whether the update can go on while the calling thread does something else.
  Arithmetic arithmetic_;
  EmulationRange emulation_range_;
};

}  // namespace hpl
