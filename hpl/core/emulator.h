// A back end's other way to do the trailing update: FP64 emulated in integers. See hpl/core/modular.h.

#pragma once

#include <cstddef>

#include "hpl/core/backend.h"

namespace hpl {

/// Back-end memory for one product at a time. More of it makes for larger tiles.
struct Workspace {
  /// Enough for any product of a problem that fits in memory.
  static constexpr std::size_t kFewestBytes = std::size_t{128} << 20;
  static constexpr Index kAlignment = 256;

  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

/// Where emulation is faster than native FP64.
struct EmulationRange {
  Index smallest_order = 0;  ///< Of a rank's part of the trailing matrix.
  Index narrowest_panel = 0;
  Index widest_panel = 0;
};

class Emulator {
 public:
  virtual ~Emulator() = default;

  virtual EmulationRange range() const = 0;
  /// C -= A B, for a column-major A and a row-major B and C. A row of A or a column of B that is not all
  /// finite makes its part of C NaN. B is left rounded to the values that were multiplied: as a part of U,
  /// it then passes its error to its own rows only, and not to every row of C.
  virtual void subtract_product(Lane lane, MatrixView a, MatrixView b, MatrixView c, int moduli,
                                Workspace workspace) = 0;
};

/// How the large trailing updates are to be done. The default is in native FP64.
struct Arithmetic {
  Emulator* emulator = nullptr;
  int moduli = 0;            ///< 0 for as few as keep the residual in the range of native FP64.
  Index smallest_order = 0;  ///< In place of EmulationRange's, unless it is 0.
};

}  // namespace hpl
