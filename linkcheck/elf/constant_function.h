// Reads the answer of a library's query function without running it.
#pragma once

#include <optional>

#include "linkcheck/elf/file_set.h"

namespace linkcheck {

/// The number that a shared library's function returns, if returning it is all that the function does. The
/// instructions of x86-64, AArch64 and ppc64le are known.
std::optional<int> constant_returned_by(const File& library, std::string_view function);

}  // namespace linkcheck
