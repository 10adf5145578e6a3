#include "hpl/lu/residual.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace hpl {
namespace {

/// NaN counts as infinite: a maximum would drop it, and pass a failed solve.
double largest_magnitude(const Communicator& ranks, const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) {
    largest =
        std::isnan(value) ? std::numeric_limits<double>::infinity() : std::max(largest, std::fabs(value));
  }
  return ranks.max(largest);
}

}  // namespace

Residual measure_residual(const System& system) {
  Backend& backend = system.backend;
  const Grid& grid = system.grid;
  const Index n = system.plan.n;
  if (n == 0) return {};
  system.generate();

  const MatrixView a = system.a.col_block(system.cols.local({0, n}));
  const std::vector<double> row_zeros(static_cast<std::size_t>(a.rows));
  const Buffer<double> r(backend, row_zeros);
  const Buffer<double> row_sums(backend, row_zeros);
  const Buffer<double> col_sums(backend, std::vector<double>(static_cast<std::size_t>(a.cols)));
  backend.subtract_vector_product(system.a.col_block(system.cols_from(0)), system.x, r.data());
  backend.add_magnitudes(a, row_sums.data(), col_sums.data());

  const auto largest_sum = [&](const Communicator& ranks, const Buffer<double>& parts, Index count) {
    std::vector<double> sums = download(backend, parts.data(), count);
    ranks.sum(sums);
    return largest_magnitude(grid.all, sums);
  };
  Residual result;
  result.norm_r = largest_sum(grid.row, r, a.rows);
  result.norm_a = largest_sum(grid.row, row_sums, a.rows);
  result.norm_a_1 = largest_sum(grid.col, col_sums, a.cols);

  const std::vector<double> x = download(backend, system.x, a.cols);
  result.norm_x = largest_magnitude(grid.all, x);
  for (const double value : x) result.norm_x_1 += std::fabs(value);
  result.norm_x_1 = grid.row.sum(result.norm_x_1);

  std::vector<double> b(row_zeros.size());
  const Jump last_column = column_jump(n, n);
  for (Index i = 0; i < a.rows; ++i) {
    b[i] = matrix_entry(row_state(system.seed, system.rows.global(i)), last_column);
  }
  result.norm_b = largest_magnitude(grid.all, b);

  result.scaled =
      result.norm_r / (kEpsilon * (result.norm_a * result.norm_x + result.norm_b) * static_cast<double>(n));
  return result;
}

}  // namespace hpl
