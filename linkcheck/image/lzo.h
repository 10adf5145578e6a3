// Unpacks LZO1X, with which enroot long compressed its images by default. liblzo2 is under the GPL, and so is
// not linked. The format is described in Linux's Documentation/staging/lzo.rst.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace linkcheck {

/// Returns how many bytes it wrote, or nothing if the input is damaged or the output is too small.
std::optional<std::size_t> unpack_lzo(std::span<const unsigned char> input, std::span<unsigned char> output);

}  // namespace linkcheck
