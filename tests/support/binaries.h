#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tests {

/// Reads an ELF file, bitcode or archive, and asks all that the replays ask. Returns how many symbols it has;
/// none if it is refused as damaged. Throws std::logic_error if an answer points outside the file's tables.
std::optional<std::size_t> count_symbols(std::string_view bytes);

}  // namespace tests
