// How a problem is cut up on a grid, and how much memory that takes. It needs no MPI, so that hpl-doctor
// can link it.

#pragma once

#include <cstddef>
#include <optional>

#include "hpl/core/backend.h"
#include "hpl/core/emulator.h"
#include "hpl/dat/hpl_dat.h"

namespace hpl {

/// Strides are multiples of this many values, so that every row or column starts on a 128-byte line.
inline constexpr Index kAlignment = 16;
/// No back end takes a wider panel.
inline constexpr Index kWidestPanel = 8192;
/// Panels are narrowed down to this to save memory.
inline constexpr Index kNarrowestForMemory = 128;

/// How a panel finds its pivots when several ranks hold its rows.
enum class Pivoting {
  kDistributed,  ///< The ranks agree on each pivot in turn. Moves no bulk data, so it scales.
  kGathered,     ///< One rank factors the whole panel. For ranks that must wait their turn on a device.
};

/// As --pivoting and the JSON spell them.
inline constexpr const char* kPivotingNames[] = {"distributed", "gathered"};

/// What the user has decided in the planner's place.
struct Tuning {
  std::optional<Pivoting> pivoting;
  bool follows_nb = false;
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
  Pivoting pivoting = Pivoting::kDistributed;
  // Each of these cuts the update into more products, which only pays if something then overlaps.
  bool looks_ahead = true;    ///< Whether the next panel's columns are updated apart from the rest.
  bool splits_update = true;  ///< Whether the rest go in two parts when their rows cross ranks.
  EmulationPlan emulation{};
  /// A host's panel runs mostly on one thread, and is harder to hide the more threads share the update.
  /// Panels are as wide as for a matrix this many times smaller.
  Index crowding = 1;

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

/// What each rank needs for a problem with the narrowest panels. Given more, the solver runs faster.
std::size_t least_bytes_on_a_rank(Index n, GridShape shape);

}  // namespace hpl
