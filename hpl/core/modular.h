// The arithmetic of Ozaki scheme II, which gets an FP64 product from exact products of 8-bit integers.
//
// Each line (a row of A or a column of B) is scaled to the same Euclidean length and rounded to integers.
// That length is just under sqrt(M / 2), where M is the product of the moduli, so by Cauchy and Schwarz no
// dot product reaches M / 2. One integer product for each modulus then determines it, by the Chinese
// remainder theorem. The error is that of the rounding: about |row| |column| / sqrt(3 M).
//
// Residues and their recombination need no floating point, which suits GPUs whose FP64 is slow.

#pragma once

#include <cmath>
#include <cstdint>

#include "hpl/core/matrix_view.h"

namespace hpl {

inline constexpr int kFewestModuli = 13;
/// With more, a scaled value would not fit in 64 bits.
inline constexpr int kMostModuli = 16;
/// A longer dot product of residues could overflow a RemainderSum.
inline constexpr Index kDeepestEmulatedProduct = 8192;

/// A line's Euclidean length, length x 2^exponent. `length` is NaN if the line is not all finite.
struct Scale {
  double length;
  int exponent;
};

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
  HPL_HOST_DEVICE Scale scale() const { return {std::isfinite(squares) ? sqrt(squares) : NAN, exponent}; }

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
  /// The dot product of the integers, in units of M / 2^64.
  HPL_HOST_DEVICE std::int64_t total() const {
    return static_cast<std::int64_t>((std::uint64_t{high_} << 32) +
                                     static_cast<std::uint64_t>(middle_ + (low_ >> 32)));
  }

 private:
  std::int64_t low_ = 0;
  std::int64_t middle_ = 0;
  std::uint32_t high_ = 0;
};

struct Moduli {
  /// The largest `count`, from kFewestModuli to kMostModuli.
  static Moduli largest(int count);

  /// What to_integer needs for the values of a line.
  HPL_HOST_DEVICE Scale magnifier(Scale line) const {
    return {line.length > 0 ? integer_length / line.length : 0, -line.exponent};
  }
  HPL_HOST_DEVICE static std::int64_t to_integer(double value, Scale magnifier) {
    return llrint(ldexp(value, magnifier.exponent) * magnifier.length);
  }
  HPL_HOST_DEVICE double to_real(RemainderSum sum, Scale row, Scale col) const {
    return ldexp(static_cast<double>(sum.total()) * (unit * row.length * col.length),
                 row.exponent + col.exponent);
  }

  int count;
  double integer_length;  ///< Of every line, once scaled.
  double unit;            ///< A RemainderSum's, for two lines of length 1.
  Modulus each[kMostModuli];
};

}  // namespace hpl
