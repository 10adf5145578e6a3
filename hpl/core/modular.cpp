#include "hpl/core/modular.h"

#include <algorithm>
#include <stdexcept>

namespace hpl {
namespace {

/// Pairwise coprime. 249 and 245 give a larger product than 255 and 217 would.
constexpr std::uint32_t kValues[kMostModuli] = {256, 253, 251, 249, 247, 245, 241, 239,
                                                233, 229, 227, 223, 211, 199, 197};

/// The inverse, modulo `value`, of the product of the other moduli.
std::uint32_t inverse_of_others(std::uint32_t value, int count) {
  std::uint32_t others = 1;
  for (int i = 0; i < count; ++i) others = kValues[i] == value ? others : others * kValues[i] % value;
  std::uint32_t inverse = 1;
  while (inverse * others % value != 1) ++inverse;
  return inverse;
}

Modulus prepare(std::uint32_t value, int count) {
  Modulus modulus{};
  modulus.value = value;
  for (int byte = 0; byte < 8; ++byte) {
    const auto weight = static_cast<std::uint32_t>((std::uint64_t{1} << 8 * byte) % value);
    modulus.byte_weights[byte / 4] |= weight << 8 * (byte % 4);
  }
  modulus.offset = value - static_cast<std::uint32_t>((std::uint64_t{1} << 63) % value) + value / 2;
  modulus.reciprocal = UINT32_MAX / value + 1;

  // Long division. The digits are then made signed, because the products that they multiply are.
  std::uint64_t digits[3];
  std::uint64_t remainder = inverse_of_others(value, count);
  for (int i = 2; i >= 0; --i) {
    digits[i] = (remainder << 32) / value;
    remainder = (remainder << 32) % value;
  }
  std::uint64_t carry = 0;
  for (int i = 0; i < 3; ++i) {
    modulus.weight[i] = static_cast<std::int32_t>(digits[i] + carry);
    carry = digits[i] + carry > INT32_MAX ? 1 : 0;
  }
  return modulus;
}

/// How many times smaller than |row| |column| a dot product must be not to wrap. In the updates of a random
/// matrix the largest is smaller by about depth / 38, and by depth / 50 at worst.
double expected_cancellation(Index depth) { return std::max(1.0, static_cast<double>(depth) / 80); }

}  // namespace

Moduli Moduli::largest(int count, Index depth) {
  if (count < kFewestModuli || count > kMostModuli) throw std::out_of_range("no such number of moduli");
  if (depth > kDeepestEmulatedProduct) throw std::length_error("a panel is too wide to emulate");
  Moduli moduli{};
  moduli.count = count;
  long double product = 1;
  for (int i = 0; i < count; ++i) {
    moduli.each[i] = prepare(kValues[i], count);
    product *= kValues[i];
  }
  moduli.product = static_cast<double>(product);
  moduli.integer_length = std::sqrt(moduli.product / 2 * expected_cancellation(depth));
  moduli.unit = static_cast<double>(product / moduli.integer_length / moduli.integer_length);
  return moduli;
}

}  // namespace hpl
