// The emulated product as plain loops over the arithmetic that the GPU's kernels use, so that the arithmetic
// and the solver's use of it are tested where there is no GPU.

#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "hpl/core/emulator.h"
#include "hpl/core/modular.h"

namespace hpl {

class HostEmulator final : public Emulator {
 public:
  explicit HostEmulator(Backend& backend, EmulationRange range = {}) : backend_(backend), range_(range) {}

  EmulationRange range() const override { return range_; }

  void subtract_product(Lane lane, MatrixView a, MatrixView b, MatrixView c, int count,
                        Workspace workspace) override {
    backend_.finish(lane);
    // A GPU would overwrite it, so nothing that the solver still needs may lie there.
    EXPECT_GE(workspace.bytes, Workspace::kFewestBytes);
    std::fill_n(workspace.data, 1 << 20, std::byte{0xff});
    ++products_by_moduli[count];
    const Moduli moduli = Moduli::largest(count);
    const std::vector<Line> rows = convert(a, moduli);
    const std::vector<Line> cols = convert(b.transposed(), moduli);
    for (Index i = 0; i < c.rows; ++i) {
      for (Index j = 0; j < c.cols; ++j) {
        RemainderSum sum;
        for (int m = 0; m < count; ++m) {
          const std::vector<std::int8_t>& row = rows[i].residues[m];
          sum.add(std::inner_product(row.begin(), row.end(), cols[j].residues[m].begin(), 0), moduli.each[m]);
        }
        c(i, j) -= moduli.to_real(sum, rows[i].scale, cols[j].scale);
      }
    }
  }

  std::map<int, int> products_by_moduli;

 private:
  struct Line {
    Scale scale{};
    std::vector<std::int8_t> residues[kMostModuli];
  };

  static std::vector<Line> convert(MatrixView matrix, const Moduli& moduli) {
    std::vector<Line> lines(static_cast<std::size_t>(matrix.rows));
    for (Index i = 0; i < matrix.rows; ++i) {
      SumOfSquares sum;
      for (Index k = 0; k < matrix.cols; ++k) sum.add(matrix(i, k));
      lines[i].scale = sum.scale();
      for (Index k = 0; k < matrix.cols; ++k) {
        const std::int64_t integer = Moduli::to_integer(matrix(i, k), moduli.magnifier(lines[i].scale));
        for (int m = 0; m < moduli.count; ++m)
          lines[i].residues[m].push_back(moduli.each[m].residue(integer));
      }
    }
    return lines;
  }

  Backend& backend_;
  EmulationRange range_;
};

}  // namespace hpl
