// Emulated FP64: the modular arithmetic against exact integers, and the product against long double.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include "hpl/core/modular.h"
#include "hpl/cuda/tiling.h"
#include "tests/solver/backends.h"
#include "tests/solver/mirrored.h"

#ifdef HPL_WITH_CUDA
#include "hpl/cuda/check.h"
#include "hpl/cuda/residue_kernels.h"
#endif

namespace hpl {
namespace {

__extension__ using Wide = __int128;

Wide product_of(const Moduli& moduli) {
  Wide product = 1;
  for (int i = 0; i < moduli.count; ++i) product *= moduli.each[i].value;
  return product;
}

TEST(Modular, TheModuliAreCoprimeAndAScaledValueFitsSixtyFourBits) {
  for (int count = kFewestModuli; count <= kMostModuli; ++count) {
    const Moduli moduli = Moduli::largest(count, kDeepestEmulatedProduct);
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < i; ++j) EXPECT_EQ(std::gcd(moduli.each[i].value, moduli.each[j].value), 1U);
    }
    EXPECT_DOUBLE_EQ(moduli.product, static_cast<double>(product_of(moduli)));
    EXPECT_LT(moduli.integer_length * 1.01, 0x1p63) << count;
  }
}

TEST(Modular, NoTwoWrapsAmongNeighbouringLinesCancelInTheChecksum) {
  constexpr Index kLines = 12;
  std::vector<double> weights;
  for (Index i = 0; i < kLines; ++i) {
    for (Index j = 0; j < kLines; ++j)
      weights.push_back(double{checksum_weight(i)} * checksum_weight(kLines + j));
  }
  std::sort(weights.begin(), weights.end());
  EXPECT_GE(weights.front(), 1);
  EXPECT_EQ(std::adjacent_find(weights.begin(), weights.end(),
                               [](double a, double b) { return !shows_wraps(a - b); }),
            weights.end());
}

TEST(Modular, ResiduesAreCongruentAndNearestToZero) {
  std::vector<std::int64_t> integers{INT64_MIN, INT64_MAX};
  for (int small = -300; small <= 300; ++small) integers.push_back(small);
  std::mt19937_64 random(1);
  for (int i = 0; i < 100'000; ++i) integers.push_back(static_cast<std::int64_t>(random()) >> i % 64);

  for (const Modulus& modulus : Moduli::largest(kMostModuli, 1).each) {
    const auto is_wrong = [&](std::int64_t integer) {
      const Wide residue{modulus.residue(integer)};
      return (integer - residue) % modulus.value != 0 || 2 * std::max(residue, -residue) > modulus.value;
    };
    EXPECT_EQ(std::count_if(integers.begin(), integers.end(), is_wrong), 0) << modulus.value;
  }
}

TEST(Modular, UnreducedProductsGiveBackTheIntegerToSixtyFourBits) {
  constexpr std::int64_t kLargestProduct = kDeepestEmulatedProduct * 128 * 128;
  std::mt19937_64 random(2);
  for (int count = kFewestModuli; count <= kMostModuli; ++count) {
    const Moduli moduli = Moduli::largest(count, 1);
    const Wide range = product_of(moduli);
    for (int trial = 0; trial < 20'000; ++trial) {
      const Wide magnitude = (Wide{random() >> 1} << 64 | random()) % (range / 2) >> trial % 100;
      const Wide integer = trial % 2 == 0 ? magnitude : -magnitude;
      RemainderSum sum;
      for (int i = 0; i < count; ++i) {
        const std::int64_t value = moduli.each[i].value;
        const std::int64_t multiple = (kLargestProduct / value - 1) * (random() % 2 == 0 ? 1 : -1);
        sum.add(static_cast<std::int32_t>(integer % value + Wide{multiple} * value), moduli.each[i]);
      }
      const long double expected =
          static_cast<long double>(integer) / static_cast<long double>(range) * 0x1p64L;
      ASSERT_LT(std::fabs(static_cast<long double>(sum.total()) - expected), 3)
          << count << " moduli, trial " << trial;
    }
  }
}

TEST(Tiling, ThePartsOfAnyProductStayApartAndInsideTheWorkspace) {
  std::mt19937_64 random(3);
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most >> random() % 8); };
  constexpr std::size_t kMostBytes = std::size_t{4} << 30;
  const std::unique_ptr<std::byte[]> untouched(new std::byte[kMostBytes]);
  for (int trial = 0; trial < 2000; ++trial) {
    const Index rows = up_to(500'000);
    const Index cols = up_to(500'000);
    const Index depth = up_to(kDeepestEmulatedProduct);
    const int moduli = kFewestModuli + trial % (kMostModuli - kFewestModuli + 1);
    const Workspace workspace{untouched.get(),
                              std::max<std::size_t>(Workspace::kFewestBytes, up_to(kMostBytes))};
    const cuda::Tiling tiling(rows, cols, depth, moduli, workspace);
    SCOPED_TRACE(testing::Message() << rows << " x " << cols << " x " << depth << " in " << workspace.bytes);

    const auto at = [&](const void* part) { return static_cast<const std::byte*>(part) - workspace.data; };
    const auto end_of = [&](const cuda::Residues& residues, Index lines) {
      EXPECT_LE(at(residues.data) + moduli * lines * depth, at(residues.checksum_line));
      return at(residues.from_line(lines - 1).checksum_line + residues.depth);
    };
    ASSERT_LE(at(tiling.discrepancy + 1), at(tiling.row_scales));
    ASSERT_LE(at(tiling.col_scales + cols), at(tiling.row_residues.data));
    ASSERT_LE(end_of(tiling.row_residues, tiling.tile_rows), at(tiling.col_residues.data));
    ASSERT_LE(end_of(tiling.col_residues, tiling.band_cols), at(tiling.products.data));
    ASSERT_LE(at(tiling.products.data + moduli * tiling.tile_rows * tiling.tile_cols),
              static_cast<Index>(workspace.bytes));
  }
}

/// C -= A B, from operands that a test may change first.
class Product {
 public:
  Product(Backend& backend, Index rows, Index cols, Index depth)
      : a(backend, rows, depth, Layout::kColumnMajor, 1),
        b(backend, depth, cols, Layout::kRowMajor, 2),
        c(backend, rows, cols, Layout::kRowMajor, 3),
        memory_(backend, Workspace::kFewestBytes) {}

  /// Makes the terms of each dot product cancel, as those of an LU update do.
  void make_terms_cancel(Index rows, Index cols, Index depth) {
    for (Index k = 1; k < depth; k += 2) {
      for (Index i = 0; i < rows; ++i) a(i, k) = a(i, k - 1);
      for (Index j = 0; j < cols; ++j) b(k, j) = b(k, j) / 64 - b(k - 1, j);
    }
  }

  Workspace workspace() const { return {memory_.data(), Workspace::kFewestBytes}; }

  /// The largest error beyond the rounding of FP64 itself, in units of the standard deviation that
  /// docs/solver-design.md predicts. Infinite if the wrong values are finite, or anything around C has
  /// changed.
  double emulate(Emulator& emulator, int moduli, Lane lane = Lane::kUpdate) {
    const MatrixView left = a.on_backend();
    const MatrixView right = b.on_backend();
    const MatrixView result = c.on_backend();
    emulator.subtract_product(lane, left, right, result, moduli, workspace());
    const std::vector<double> values = c.fetch();

    const double deviation = 1 / (std::sqrt(6) * Moduli::largest(moduli, left.cols).integer_length);
    double worst = 0;
    // Of a large product, a sample that drifts through the rows and columns.
    const Index step = 1 + result.rows * result.cols * left.cols / 30'000'000 * 2;
    for (Index place = 0; place < result.rows * result.cols; place += step) {
      const Index i = place / result.cols;
      const Index j = place % result.cols;
      worst = std::max(worst, error(i, j, left.cols, values[result.offset(i, j)]) / deviation);
    }
    for (Index i = 0; i < result.rows; ++i) {
      if (values[result.offset(i, result.cols)] != c(i, result.cols)) return INFINITY;
    }
    return worst;
  }

  Mirrored a;
  Mirrored b;
  Mirrored c;

 private:
  /// As a share of |row| |column|.
  double error(Index i, Index j, Index depth, double value) {
    long double dot = 0;
    long double squared_terms = 0;
    long double squared_row = 0;
    long double squared_col = 0;
    for (Index k = 0; k < depth; ++k) {
      const long double x = a(i, k);
      const long double y = b(k, j);
      dot += x * y;
      squared_terms += x * y * x * y;
      squared_row += x * x;
      squared_col += y * y;
    }
    const long double expected = c(i, j) - dot;
    if (std::isfinite(expected) != std::isfinite(value)) return INFINITY;
    if (!std::isfinite(expected)) return 0;
    const long double rounding =
        0x1p-53L * (std::fabs(c(i, j)) + 8 * std::fabs(dot) + 4 * std::sqrt(squared_terms)) +
        std::numeric_limits<double>::denorm_min();
    const long double excess = std::fabs(value - expected) - rounding;
    return excess <= 0 ? 0 : static_cast<double>(excess / std::sqrt(squared_row * squared_col));
  }

  Buffer<std::byte> memory_;
};

class EmulatedProduct : public OnEachBackend {
 protected:
  static constexpr double kMostDeviations = 6;
};

TEST_P(EmulatedProduct, IsAsAccurateAsItsModuliPredict) {
  const std::unique_ptr<Emulator> emulator = make_emulator();
  for (int moduli = kFewestModuli; moduli <= kMostModuli; ++moduli) {
    const double deviations = Product(backend(), 37, 51, 4096).emulate(*emulator, moduli);
    EXPECT_LT(deviations, kMostDeviations) << moduli << " moduli";
    if (moduli == kFewestModuli) {
      EXPECT_GT(deviations, 2) << "the prediction is too lenient to show anything";
    }
  }
}

TEST_P(EmulatedProduct, TakesAnyShape) {
  const std::unique_ptr<Emulator> emulator = make_emulator();
  std::vector<std::array<Index, 3>> shapes{
      {1, 1, 1}, {3, 130, 17}, {257, 2, 129}, {5, 7, kDeepestEmulatedProduct}};
  // Several tiles and bands, with ragged edges.
  if (!backend().traits().on_host) shapes.insert(shapes.end(), {{2500, 3001, 33}, {1301, 2203, 4096}});
  for (const auto& [rows, cols, depth] : shapes) {
    for (const Lane lane : {Lane::kPanel, Lane::kUpdate}) {
      EXPECT_LT(Product(backend(), rows, cols, depth).emulate(*emulator, 14, lane), kMostDeviations)
          << rows << " x " << cols << " x " << depth;
    }
  }
}

TEST_P(EmulatedProduct, ScalesEachLineOnItsOwn) {
  constexpr Index kOrder = 64;
  constexpr Index kDepth = 200;
  const std::unique_ptr<Emulator> emulator = make_emulator();
  // The rows of A run from subnormal numbers to some whose squares overflow; then the columns of B do.
  for (const bool in_rows : {true, false}) {
    Product product(backend(), kOrder, kOrder, kDepth);
    for (Index i = 0; i < kOrder; ++i) {
      const int wide = -1060 + 33 * static_cast<int>(i);
      const int narrow = -static_cast<int>(i);
      for (Index k = 0; k < kDepth; ++k) {
        product.a(i, k) = std::ldexp(product.a(i, k), in_rows ? wide : narrow);
        product.b(k, i) = std::ldexp(product.b(k, i), in_rows ? narrow : wide);
      }
      for (Index j = 0; j < kOrder; ++j) product.c(i, j) = 0;
    }
    EXPECT_LT(product.emulate(*emulator, 14), kMostDeviations);
  }
}

TEST_P(EmulatedProduct, HoldsTheLargestDotProductsThatThereAre) {
  constexpr Index kOrder = 40;
  constexpr Index kDepth = 1000;
  Product product(backend(), kOrder, kOrder, kDepth);
  for (Index i = 0; i < kOrder; ++i) {
    for (Index k = 0; k < kDepth; ++k) {
      if (i < 4 && k > 0) product.a(i, k) = 0;
      product.b(k, i) = (i % 2 == 0 ? 3 : -5) * product.a(i, k);
    }
  }
  for (const int moduli : {kFewestModuli, kMostModuli}) {
    EXPECT_LT(product.emulate(*make_emulator(), moduli), kMostDeviations) << moduli << " moduli";
  }
}

TEST_P(EmulatedProduct, TheChecksumShowsWrapsOnlyIfThereAreAny) {
  constexpr Index kRows = 45;
  constexpr Index kCols = 133;
  constexpr Index kDepth = 4000;
  // Only the first column has a first value. The rows that wrap with it differ in nothing but sign.
  for (const int wraps : {0, 1, 2}) {
    Product product(backend(), kRows, kCols, kDepth);
    product.make_terms_cancel(kRows, kCols, kDepth);
    product.a(7, 9) = product.b(11, 4) = NAN;
    for (Index j = 0; j < kCols; ++j) product.b(0, j) = product.b(1, j) = 0;
    for (Index i = 0; i < kRows; ++i) product.a(i, 0) = 0;
    product.b(0, 0) = 20;
    for (Index k = 0; k < kDepth; ++k) {
      if (wraps > 0) product.a(0, k) = k == 0 ? 1 : 0;
      if (wraps > 1) product.a(1, k) = -product.a(0, k);
    }

    const std::unique_ptr<Emulator> emulator = make_emulator();
    EXPECT_LT(product.emulate(*emulator, kFewestModuli), kMostDeviations) << wraps << " wraps";
    const auto* const on_host = dynamic_cast<const HostEmulator*>(emulator.get());
    const cuda::Tiling tiling(kRows, kCols, kDepth, kFewestModuli, product.workspace());
    EXPECT_EQ(on_host ? on_host->products_with_wraps > 0
                      : shows_wraps(download(backend(), tiling.discrepancy, 1)[0]),
              wraps > 0)
        << wraps << " wraps";
  }
}

TEST_P(EmulatedProduct, LeavesBAsItWasMultiplied) {
  constexpr Index kCols = 21;
  constexpr Index kDepth = 300;
  Product product(backend(), 5, kCols, kDepth);
  EXPECT_LT(product.emulate(*make_emulator(), kFewestModuli), kMostDeviations);
  EXPECT_EQ(product.a.difference(), 0);

  const std::vector<double> rounded = product.b.fetch();
  const MatrixView shape = product.b.on_backend();
  const double integer_length = Moduli::largest(kFewestModuli, kDepth).integer_length;
  for (Index j = 0; j < kCols; ++j) {
    long double squares = 0;
    for (Index k = 0; k < kDepth; ++k) squares += static_cast<long double>(product.b(k, j)) * product.b(k, j);
    const long double step = std::sqrt(squares) / integer_length;
    for (Index k = 0; k < kDepth; ++k) {
      const double value = rounded[shape.offset(k, j)];
      ASSERT_LT(std::fabs(value - product.b(k, j)), 0.6 * step);
      ASSERT_LT(std::fabs(std::remainder(value, step)), 0.1 * step);
    }
  }
}

TEST_P(EmulatedProduct, KeepsZerosNanAndInfinityToTheirOwnLines) {
  constexpr Index kDepth = 70;
  Product product(backend(), 20, 20, kDepth);
  for (Index k = 0; k < kDepth; ++k) product.a(1, k) = product.b(k, 2) = 0;
  product.a(3, 0) = product.b(kDepth - 1, 4) = NAN;
  product.a(5, 33) = INFINITY;
  product.b(9, 6) = -std::numeric_limits<double>::infinity();
  product.c(7, 7) = INFINITY;
  EXPECT_LT(product.emulate(*make_emulator(), 14), kMostDeviations);
}

INSTANTIATE_TEST_SUITE_P(On, EmulatedProduct, testing::Values("cpu", "cuda"), OnEachBackend::name);

#ifdef HPL_WITH_CUDA
class ResidueKernels : public OnEachBackend {};

TEST_P(ResidueKernels, AgreeWithTheHost) {
  constexpr Index kLines = 70;
  constexpr Index kDepth = 300;
  Mirrored values(backend(), kLines, kDepth, Layout::kColumnMajor, 4);
  const Buffer<std::byte> memory(backend(), Workspace::kFewestBytes);
  const cuda::Tiling tiling(kLines, 1, kDepth, kFewestModuli, {memory.data(), Workspace::kFewestBytes});
  const cuda::TileLines lines{values.on_backend(), tiling.row_scales, tiling.row_residues};
  const Moduli moduli = Moduli::largest(kFewestModuli, kDepth);
  cuda::measure_lines(nullptr, lines.values, 0, tiling.row_scales);
  cuda::take_residues(nullptr, lines, moduli, cuda::Rounding::kDiscarded);
  HPL_CUDA(cudaStreamSynchronize, nullptr);

  const std::vector<Scale> scales = download(backend(), tiling.row_scales, kLines);
  const std::vector<std::int8_t> residues =
      download(backend(), lines.residues.data, kFewestModuli * lines.residues.plane);
  const std::vector<double> checksum_line = download(backend(), lines.residues.checksum_line, kDepth);
  std::vector<double> sums(kDepth);
  for (Index i = 0; i < kLines; ++i) {
    double squares = 0;
    for (Index k = 0; k < kDepth; ++k) {
      squares += values(i, k) * values(i, k);
      const double integer = Moduli::to_integer(values(i, k), moduli.magnifier(scales[i]));
      sums[k] += checksum_weight(i) * integer;
      for (int m = 0; m < kFewestModuli; ++m) {
        ASSERT_EQ(residues[m * lines.residues.plane + i * lines.residues.depth + k],
                  moduli.each[m].residue(static_cast<std::int64_t>(integer)));
      }
    }
    EXPECT_NEAR(std::ldexp(scales[i].length, scales[i].exponent), std::sqrt(squares), 1e-13);
  }
  for (Index k = 0; k < kDepth; ++k) EXPECT_NEAR(checksum_line[k], sums[k], 1e-13 * moduli.integer_length);
}

INSTANTIATE_TEST_SUITE_P(On, ResidueKernels, testing::Values("cuda"), OnEachBackend::name);
#endif

}  // namespace
}  // namespace hpl
