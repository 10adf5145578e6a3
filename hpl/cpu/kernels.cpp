#include "hpl/cpu/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "hpl/core/recursion.h"
#include "hpl/cpu/blas.h"

namespace hpl::cpu {
namespace {

/// Rows that have been pivots are zero in the body, so they can win only a column of zeros or NaNs.
int find_pivot(PanelView panel, Index col) {
  if (panel.body.rows == 0) return kNoRow;
  const auto best = static_cast<int>(blas::largest_magnitude(&panel.body(0, col), panel.body.rows));
  if (std::fabs(panel.body(best, col)) > 0) return best;
  for (int row = 0; row < panel.body.rows; ++row) {
    if (std::count(panel.pivots, panel.pivots + col, row) == 0) return row;
  }
  return kNoRow;
}

}  // namespace

void copy(MatrixView to, MatrixView from) {
  if (!from.row_major()) return copy(to.transposed(), from.transposed());
  if (to.row_major()) return copy_rows({to}, {from}, from.rows);
  // A band of rows at a time, so that each cache line is read or written whole.
  constexpr Index kBand = 16;
  for (Index band = 0; band < from.rows; band += kBand) {
    const Index height = std::min(kBand, from.rows - band);
    for (Index j = 0; j < from.cols; ++j) {
      const double* const source = &from(band, j);
      double* const target = &to(band, j);
      for (Index i = 0; i < height; ++i) target[i] = source[i * from.stride];
    }
  }
}

void copy_rows(RowSelection to, RowSelection from, Index count) {
  for (Index i = 0; i < count; ++i) {
    const Index target = to.rows ? to.rows[i] : i;
    const Index source = from.rows ? from.rows[i] : i;
    if (target == kNoRow || source == kNoRow) continue;
    if (to.matrix.row_major() && from.matrix.row_major()) {
      std::copy_n(&from.matrix(source, 0), from.matrix.cols, &to.matrix(target, 0));
    } else {
      for (Index j = 0; j < from.matrix.cols; ++j) to.matrix(target, j) = from.matrix(source, j);
    }
  }
}

void factor_leaf(PanelView panel, Range cols, PivotPeers* peers) {
  const MatrixView body = panel.body;
  for (Index col = cols.begin; col < cols.end; ++col) {
    int row = find_pivot(panel, col);
    std::array<double, kLeafWidth> u{};
    const auto count = static_cast<int>(cols.end - col);
    for (int j = 0; j < count && row != kNoRow; ++j) u[j] = body(row, col + j);
    if (peers && !peers->agree(std::fabs(u[0]), row, u.data(), count)) row = kNoRow;

    panel.pivots[col] = row;
    for (Index j = 0; j < body.cols; ++j) {
      panel.top(col, j) = row == kNoRow ? 0 : std::exchange(body(row, j), 0);
    }
    if (body.rows == 0) continue;
    blas::scale(&body(0, col), body.rows, 1 / u[0]);
    if (count > 1) blas::subtract_outer_product(&body(0, col), &u[1], body.col_block({col + 1, cols.end}));
  }
}

void solve_lower(MatrixView l, MatrixView b, MatrixView x) {
  // dtrsm runs at a fraction of dgemm's rate, so it only inverts the small triangles on the diagonal.
  constexpr Index kTriangle = 32;
  const auto solve = [](MatrixView triangle, MatrixView in, MatrixView out) {
    if (in.data == out.data) return blas::solve_lower(triangle, in);
    std::array<double, kTriangle * kTriangle> values{};
    const MatrixView inverse = packed_rows(values.data(), triangle.rows, triangle.rows);
    for (Index i = 0; i < inverse.rows; ++i) inverse(i, i) = 1;
    blas::solve_lower(triangle, inverse);
    blas::multiply(1, inverse, in, 0, out);
  };
  solve_lower_by_halves(l, b, x, kTriangle, solve,
                        [](MatrixView p, MatrixView q, MatrixView r) { blas::multiply(-1, p, q, 1, r); });
}

}  // namespace hpl::cpu
