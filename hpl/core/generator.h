// netlib's matrix generator. One 64-bit linear congruential stream fills [A | b] column by column, so entry
// (i, j) is the stream's state at the top of row i, carried forward by j whole columns.

#pragma once

#include <cstdint>

#include "hpl/core/matrix_view.h"

namespace hpl {

inline constexpr std::uint64_t kNetlibSeed = 100;

/// Some number of steps of the stream: an affine map modulo 2^64.
struct Jump {
  std::uint64_t multiplier = 1;
  std::uint64_t increment = 0;

  HPL_HOST_DEVICE std::uint64_t operator()(std::uint64_t state) const {
    return multiplier * state + increment;
  }
  Jump then(Jump next) const { return {next.multiplier * multiplier, next(increment)}; }

  static Jump by(std::uint64_t steps) {
    Jump total;
    for (Jump power{6364136223846793005U, 1}; steps != 0; steps >>= 1, power = power.then(power)) {
      if (steps & 1) total = total.then(power);
    }
    return total;
  }
};

inline std::uint64_t row_state(std::uint64_t seed, Index row) {
  return Jump::by(static_cast<std::uint64_t>(row) + 1)(seed);
}

inline Jump column_jump(Index n, Index col) {
  return Jump::by(static_cast<std::uint64_t>(n) * static_cast<std::uint64_t>(col));
}

HPL_HOST_DEVICE inline double matrix_entry(std::uint64_t row, Jump column) {
  // Both halves convert exactly, so their sum is rounded once, as the whole would be. Converting the whole
  // takes a branch on its random top bit, on most processors.
  const std::uint64_t state = column(row);
  return 0.5 -
         (static_cast<std::uint32_t>(state >> 32) * 0x1p-32 + static_cast<std::uint32_t>(state) * 0x1p-64);
}

/// Part of the matrix, whose entries are computed where they are used and are never stored.
struct GeneratedMatrix {
  HPL_HOST_DEVICE double operator()(Index row, Index col) const {
    return matrix_entry(row_states[row], column_jumps[col]);
  }

  const std::uint64_t* row_states;
  const Jump* column_jumps;
  Index rows;
  Index cols;
};

}  // namespace hpl
