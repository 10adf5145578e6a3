// Fills one process's part of netlib's matrix.

#pragma once

#include <vector>

#include "hpl/core/block_cyclic.h"
#include "hpl/core/buffer.h"
#include "hpl/core/generator.h"

namespace hpl {

/// `a` is the local part of a matrix with `n` rows. It is complete on return.
inline void generate_matrix(Backend& backend, MatrixView a, BlockCyclic rows, BlockCyclic cols, Index n,
                            std::uint64_t seed) {
  std::vector<std::uint64_t> states(static_cast<std::size_t>(a.rows));
  std::vector<Jump> jumps(static_cast<std::size_t>(a.cols));
  for (Index i = 0; i < a.rows; ++i) states[i] = row_state(seed, rows.global(i));
  for (Index j = 0; j < a.cols; ++j) jumps[j] = column_jump(n, cols.global(j));
  const Buffer<std::uint64_t> row_states(backend, states);
  const Buffer<Jump> column_jumps(backend, jumps);
  backend.generate(a, row_states.data(), column_jumps.data());
  backend.finish(Lane::kPanel);
}

}  // namespace hpl
