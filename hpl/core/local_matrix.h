// Generates one process's part of netlib's matrix.

#pragma once

#include <type_traits>
#include <vector>

#include "hpl/core/block_cyclic.h"
#include "hpl/core/buffer.h"
#include "hpl/core/generator.h"

namespace hpl {

/// The generator's state for each of a process's first rows and columns, in a back end's memory.
class LocalGenerator {
 public:
  /// The whole matrix has `n` rows.
  LocalGenerator(Backend& backend, BlockCyclic rows, Index row_count, BlockCyclic cols, Index col_count,
                 Index n, std::uint64_t seed)
      : states_(backend, list(rows, row_count, [=](Index row) { return row_state(seed, row); })),
        jumps_(backend, list(cols, col_count, [=](Index col) { return column_jump(n, col); })),
        matrix_{states_.data(), jumps_.data(), row_count, col_count} {}

  GeneratedMatrix matrix() const { return matrix_; }

 private:
  template <class Make>
  static std::vector<std::invoke_result_t<Make, Index>> list(BlockCyclic indices, Index count,
                                                             const Make& make) {
    std::vector<std::invoke_result_t<Make, Index>> values(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i) values[i] = make(indices.global(i));
    return values;
  }

  Buffer<std::uint64_t> states_;
  Buffer<Jump> jumps_;
  GeneratedMatrix matrix_;
};

/// `a` is the local part of a matrix with `n` rows. It is complete on return.
inline void generate_matrix(Backend& backend, MatrixView a, BlockCyclic rows, BlockCyclic cols, Index n,
                            std::uint64_t seed) {
  const LocalGenerator generator(backend, rows, a.rows, cols, a.cols, n, seed);
  backend.generate(a, generator.matrix());
  backend.finish(Lane::kPanel);
}

}  // namespace hpl
