// netlib's check of a solution. It takes x from the solve and nothing else: A and b are generated afresh, and
// no buffer and no BLAS routine is shared, so that a fault in the solve cannot also hide itself.

#pragma once

#include "hpl/lu/system.h"

namespace hpl {

inline constexpr double kEpsilon = 0x1p-53;

/// Norms are infinity norms unless named otherwise.
struct Residual {
  double scaled = 0;  ///< ||Ax - b|| / (eps (||A|| ||x|| + ||b||) N)
  double norm_r = 0;
  double norm_a = 0;
  double norm_a_1 = 0;
  double norm_x = 0;
  double norm_x_1 = 0;
  double norm_b = 0;
};

/// Collective.
Residual measure_residual(const System& system);

}  // namespace hpl
