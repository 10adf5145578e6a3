#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace linkcheck {

/// The number in the `size` bytes at `offset`, which the caller knows to be there.
constexpr std::uint64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  while (size-- > 0) value = value << 8 | static_cast<unsigned char>(bytes[offset + size]);
  return value;
}

}  // namespace linkcheck
