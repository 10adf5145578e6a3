// netlib's check of a solution, against a matrix generated afresh.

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

/// Collective. Overwrites the factors.
Residual measure_residual(const System& system);

}  // namespace hpl
