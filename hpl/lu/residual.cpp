#include "hpl/lu/residual.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "hpl/core/local_matrix.h"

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

/// My columns of x. Every process row has a copy, and all are held to the first, so that one x is judged.
std::vector<double> fetch_solution(const System& system) {
  std::vector<double> x = download(system.backend, system.x, system.cols.count_below(system.plan.n));
  if (system.grid.my_row != 0) std::fill(x.begin(), x.end(), 0);
  system.grid.col.sum(x);
  return x;
}

std::vector<double> generate_right_side(const System& system) {
  std::vector<double> b(static_cast<std::size_t>(system.a.rows));
  const Jump last_column = column_jump(system.plan.n, system.plan.n);
  for (Index i = 0; i < system.a.rows; ++i) {
    b[i] = matrix_entry(row_state(system.seed, system.rows.global(i)), last_column);
  }
  return b;
}

}  // namespace

Residual measure_residual(const System& system) {
  Backend& backend = system.backend;
  const Grid& grid = system.grid;
  const Index n = system.plan.n;
  if (n == 0) return {};

  const std::vector<double> x = fetch_solution(system);
  const std::vector<double> b = generate_right_side(system);
  const Index rows = system.rows.count_below(n);
  const Index cols = system.cols.count_below(n);
  const LocalGenerator generator(backend, system.rows, rows, system.cols, cols, n, system.seed);
  const Buffer<double> own_x(backend, x);
  const Buffer<double> products(backend, rows);
  const Buffer<double> row_magnitudes(backend, rows);
  const Buffer<double> col_magnitudes(backend, cols);
  backend.sum_lines(generator.matrix(), own_x.data(),
                    {products.data(), row_magnitudes.data(), col_magnitudes.data()});

  const auto total = [&](const Communicator& ranks, const Buffer<double>& parts, Index count) {
    std::vector<double> sums = download(backend, parts.data(), count);
    ranks.sum(sums);
    return sums;
  };
  std::vector<double> r = total(grid.row, products, rows);
  for (Index i = 0; i < rows; ++i) r[i] -= b[i];

  Residual result;
  result.norm_r = largest_magnitude(grid.all, r);
  result.norm_a = largest_magnitude(grid.all, total(grid.row, row_magnitudes, rows));
  result.norm_a_1 = largest_magnitude(grid.all, total(grid.col, col_magnitudes, cols));
  result.norm_b = largest_magnitude(grid.all, b);
  result.norm_x = largest_magnitude(grid.all, x);
  for (const double value : x) result.norm_x_1 += std::fabs(value);
  result.norm_x_1 = grid.row.sum(result.norm_x_1);

  // An x so large that the scale overflows would otherwise have a residual of zero.
  const double scale = kEpsilon * (result.norm_a * result.norm_x + result.norm_b) * static_cast<double>(n);
  result.scaled = std::isfinite(scale) ? result.norm_r / scale : std::numeric_limits<double>::infinity();
  return result;
}

}  // namespace hpl
