// The arithmetic of Ozaki scheme II, which gets an FP64 product from exact products of 8-bit integers.
//
// Each line (a row of A or a column of B) is scaled to the same Euclidean length and rounded to integers.
// One integer product for each modulus then gives a dot product modulo M, the product of the moduli, by the
// Chinese remainder theorem. The only error is that of the rounding, so the longer the lines, the better.
//
// At a length of sqrt(M / 2) no dot product could wrap around. But in the LU of a random matrix the terms
// cancel almost entirely, so the lines are made several times longer. A checksum finds any dot product that
// wrapped all the same, and a rough FP64 product then tells how often it did.
//
// Residues and their recombination need no floating point, which suits GPUs whose FP64 is slow.

#pragma once

#include <cmath>
#include <cstdint>

#include "hpl/core/matrix_view.h"

namespace hpl {

inline constexpr int kFewestModuli = 12;
/// With more, a scaled value would not fit in 64 bits.
inline constexpr int kMostModuli = 15;
/// A longer dot product of residues could overflow a RemainderSum.
inline constexpr Index kDeepestEmulatedProduct = 8192;

/// A line's Euclidean length, length x 2^exponent. `length` is NaN if the line is not all finite.
struct Scale {
  double length;
  int exponent;
  float weight = 0;  ///< In the checksum. 0 if the line is not all finite.
};

/// From 1 to 2, and with no pattern that the wraps of a structured matrix could cancel in.
HPL_HOST_DEVICE inline float checksum_weight(Index line_number) {
  auto bits = static_cast<std::uint64_t>(line_number + 1);
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return 1 + static_cast<float>(bits >> 41) * 0x1p-23F;
}

/// `discrepancy` is the weighted sum of some dot products, less the dot product of the weighted sums of their
/// lines, both over M. A wrap adds at least 1 to it. Several cancel once in some ten million times.
HPL_HOST_DEVICE inline bool shows_wraps(double discrepancy) { return fabs(discrepancy) > 0x1p-26; }

/// Neither overflows nor underflows, for it stands for squares x 4^exponent.
struct SumOfSquares {
  static constexpr int kBelowAll = -2048;

  HPL_HOST_DEVICE void add(double value) {
    int power = 0;
    const double fraction = frexp(value, &power);
    if (value != 0) add({fraction * fraction, std::isfinite(value) ? power : 0});
  }
  HPL_HOST_DEVICE void add(SumOfSquares other) {
    const int top = exponent > other.exponent ? exponent : other.exponent;
    squares = ldexp(squares, 2 * (exponent - top)) + ldexp(other.squares, 2 * (other.exponent - top));
    exponent = top;
  }
  /// No two lines of a product, rows and columns together, may have the same number.
  HPL_HOST_DEVICE Scale scale(Index line_number) const {
    if (!std::isfinite(squares)) return {NAN, exponent};
    return {sqrt(squares), exponent, checksum_weight(line_number)};
  }

  double squares = 0;
  int exponent = kBelowAll;
};

/// `sum` plus the dot product of the four bytes of each.
HPL_HOST_DEVICE inline std::uint32_t add_byte_products(std::uint32_t a, std::uint32_t b, std::uint32_t sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return __dp4a(a, b, sum);
#else
  for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xff) * (b >> shift & 0xff);
  return sum;
#endif
}

struct Modulus {
  /// The residue nearest to zero.
  HPL_HOST_DEVICE std::int8_t residue(std::int64_t integer) const {
    const std::uint64_t bytes = static_cast<std::uint64_t>(integer) ^ std::uint64_t{1} << 63;
    const std::uint32_t low = add_byte_products(static_cast<std::uint32_t>(bytes), byte_weights[0], offset);
    const std::uint32_t sum =
        add_byte_products(static_cast<std::uint32_t>(bytes >> 32), byte_weights[1], low);
    const auto quotient = static_cast<std::uint32_t>(std::uint64_t{sum} * reciprocal >> 32);
    return static_cast<std::int8_t>(sum - quotient * value - value / 2);
  }

  std::uint32_t value;
  std::uint32_t byte_weights[2];  ///< Byte i is 256^i modulo the value.
  std::uint32_t offset;           ///< Takes back the 2^63 that makes an integer unsigned, and adds value / 2.
  std::uint32_t reciprocal;       ///< 2^32 / value, rounded up: exact for sums below 2^24.
  std::int32_t weight[3];         ///< The theorem's weight over M, as a fraction of 96 bits; lowest first.
};

/// The theorem's sum, divided by M and kept in fixed point, so that overflow does the reduction modulo M.
class RemainderSum {
 public:
  /// `product` is a dot product of residues, not reduced.
  HPL_HOST_DEVICE void add(std::int32_t product, const Modulus& modulus) {
    low_ += std::int64_t{product} * modulus.weight[0];
    middle_ += std::int64_t{product} * modulus.weight[1];
    high_ += static_cast<std::uint32_t>(product) * static_cast<std::uint32_t>(modulus.weight[2]);
  }
  /// The dot product of the integers, wrapped to within M / 2 of zero, in units of M / 2^64.
  HPL_HOST_DEVICE std::int64_t total() const {
    return static_cast<std::int64_t>((std::uint64_t{high_} << 32) +
                                     static_cast<std::uint64_t>(middle_ + (low_ >> 32)));
  }
  /// The same, over M.
  HPL_HOST_DEVICE double fraction() const { return static_cast<double>(total()) * 0x1p-64; }

 private:
  std::int64_t low_ = 0;
  std::int64_t middle_ = 0;
  std::uint32_t high_ = 0;
};

struct Moduli {
  /// The largest `count`, from kFewestModuli to kMostModuli, for lines of `depth` values.
  static Moduli largest(int count, Index depth);

  /// What to_integer needs for the values of a line.
  HPL_HOST_DEVICE Scale magnifier(Scale line) const {
    return {line.length > 0 ? integer_length / line.length : 0, -line.exponent};
  }
  /// A whole number, which fits 64 bits. All are 0 in a line that is not all finite.
  HPL_HOST_DEVICE static double to_integer(double value, Scale magnifier) {
    return magnifier.length > 0 ? rint(ldexp(value, magnifier.exponent) * magnifier.length) : 0;
  }
  /// The value that an integer of a finite line stands for.
  HPL_HOST_DEVICE double from_integer(double integer, Scale line) const {
    return ldexp(integer * (line.length / integer_length), line.exponent);
  }
  /// The dot product of two lines, from that of their integers over M.
  HPL_HOST_DEVICE double to_real(double fraction, Scale row, Scale col) const {
    return ldexp(fraction * (unit * row.length * col.length), row.exponent + col.exponent);
  }
  /// How many times M a sum has lost, given the dot product of the integers to a few digits.
  HPL_HOST_DEVICE double count_wraps(RemainderSum sum, double rough_product) const {
    return rint(rough_product / product - sum.fraction());
  }

  int count;
  double product;         ///< M.
  double integer_length;  ///< Of every line, once scaled.
  double unit;            ///< M over the square of that.
  Modulus each[kMostModuli];
};

}  // namespace hpl
