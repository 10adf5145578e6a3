// Halving, which turns most of a triangular solve or of a panel's factorisation into matrix products.

#pragma once

#include "hpl/core/matrix_view.h"

namespace hpl {

struct Halves {
  Range first;
  Range second;
};

/// Cuts a range longer than `unit` near its middle, after a whole number of units.
inline Halves halve(Range range, Index unit) {
  const Index middle = range.begin + round_up(range.size() / 2, unit);
  return {{range.begin, middle}, {middle, range.end}};
}

/// Backend::solve_lower, from solve(l, b, x) for triangles up to `unit` and subtract_product(a, b, c).
template <class Solve, class SubtractProduct>
void solve_lower_by_halves(MatrixView l, MatrixView b, MatrixView x, Index unit, const Solve& solve,
                           const SubtractProduct& subtract_product) {
  if (l.rows <= unit) return solve(l, b, x);
  const auto [upper, lower] = halve({0, l.rows}, unit);
  solve_lower_by_halves(l.block(upper, upper), b.row_block(upper), x.row_block(upper), unit, solve,
                        subtract_product);
  subtract_product(l.block(lower, upper), x.row_block(upper), b.row_block(lower));
  solve_lower_by_halves(l.block(lower, lower), b.row_block(lower), x.row_block(lower), unit, solve,
                        subtract_product);
}

}  // namespace hpl
