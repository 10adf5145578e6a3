// The linear system [A | b] and its solution, dealt out block-cyclically over a grid.

#pragma once

#include <cstdint>

#include "hpl/comm/grid.h"
#include "hpl/core/block_cyclic.h"
#include "hpl/core/buffer.h"
#include "hpl/lu/plan.h"

namespace hpl {

class System {
 public:
  /// `memory` is the back end itself, or an arena in its memory.
  System(const Plan& plan, const Grid& grid, Backend& backend, Allocator& memory, std::uint64_t seed);

  /// Fills [A | b], and waits for that.
  void generate() const;

  /// My rows and columns from global index `start` on; the columns include b.
  Range rows_from(Index start) const { return rows.local({start, plan.n}); }
  Range cols_from(Index start) const { return cols.local({start, plan.n + 1}); }

  const Plan plan;
  const Grid& grid;
  Backend& backend;
  Allocator& memory;  ///< For the arrays that a Footprint lists.
  const std::uint64_t seed;
  const BlockCyclic rows;
  const BlockCyclic cols;
  /// My part of [A | b]. It is row-major, so that rows move as contiguous runs. The columns after b pad it to
  /// a width that BLAS likes; they are updated like the others and mean nothing.
  MatrixView a;
  /// One value for each of my columns. It is -1 for b, so that [A | b] x = 0 says that x is the solution.
  double* x;

 private:
  Buffer<double> matrix_;
  Buffer<double> solution_;
};

}  // namespace hpl
