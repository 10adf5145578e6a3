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
    const Moduli moduli = Moduli::largest(count, a.cols);
    const std::vector<Line> rows = convert(a, 0, moduli);
    const std::vector<Line> cols = convert(b.transposed(), c.rows, moduli);
    for (Index j = 0; j < c.cols; ++j) {
      for (Index k = 0; k < b.rows && cols[j].scale.length > 0; ++k) {
        b(k, j) = moduli.from_integer(cols[j].integers[k], cols[j].scale);
      }
    }
    const auto subtract = [&](const auto& fraction_of) {
      for (Index i = 0; i < c.rows; ++i) {
        for (Index j = 0; j < c.cols; ++j) {
          const double fraction = fraction_of(recombine(rows[i], cols[j], moduli), rows[i], cols[j]);
          c(i, j) -= moduli.to_real(fraction, rows[i].scale, cols[j].scale);
        }
      }
    };

    double discrepancy = -dot(checksum_line(rows, a.cols), checksum_line(cols, a.cols)) / moduli.product;
    subtract([&](RemainderSum sum, const Line& row, const Line& col) {
      discrepancy += sum.fraction() * row.scale.weight * col.scale.weight;
      return sum.fraction();
    });
    if (!shows_wraps(discrepancy)) return;
    ++products_with_wraps;
    subtract([&](RemainderSum sum, const Line& row, const Line& col) {
      return moduli.count_wraps(sum, dot(row.integers, col.integers));
    });
  }

  std::map<int, int> products_by_moduli;
  int products_with_wraps = 0;

 private:
  struct Line {
    Scale scale{};
    std::vector<double> integers;
    std::vector<std::int8_t> residues[kMostModuli];
  };

  template <class Sum = double, class Value>
  static Sum dot(const std::vector<Value>& a, const std::vector<Value>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), Sum{0});
  }

  static std::vector<Line> convert(MatrixView matrix, Index first_number, const Moduli& moduli) {
    std::vector<Line> lines(static_cast<std::size_t>(matrix.rows));
    for (Index i = 0; i < matrix.rows; ++i) {
      SumOfSquares sum;
      for (Index k = 0; k < matrix.cols; ++k) sum.add(matrix(i, k));
      lines[i].scale = sum.scale(first_number + i);
      for (Index k = 0; k < matrix.cols; ++k) {
        const double integer = Moduli::to_integer(matrix(i, k), moduli.magnifier(lines[i].scale));
        lines[i].integers.push_back(integer);
        for (int m = 0; m < moduli.count; ++m)
          lines[i].residues[m].push_back(moduli.each[m].residue(static_cast<std::int64_t>(integer)));
      }
    }
    return lines;
  }

  static RemainderSum recombine(const Line& row, const Line& col, const Moduli& moduli) {
    RemainderSum sum;
    for (int m = 0; m < moduli.count; ++m)
      sum.add(dot<std::int32_t>(row.residues[m], col.residues[m]), moduli.each[m]);
    return sum;
  }

  static std::vector<double> checksum_line(const std::vector<Line>& lines, Index depth) {
    std::vector<double> sum(static_cast<std::size_t>(depth));
    for (const Line& line : lines) {
      for (Index k = 0; k < depth; ++k) sum[k] += line.scale.weight * line.integers[k];
    }
    return sum;
  }

  Backend& backend_;
  EmulationRange range_;
};

}  // namespace hpl
