#pragma once

#include <cstdint>
#include <string>

#include "linkcheck/support/descriptor.h"

namespace linkcheck {

/// A run of bytes in a file of this machine: a whole archive, a layer inside one, or a partition.
struct Slice {
  /// Throws Error unless it is a regular file.
  static Slice of_file(const std::string& path, std::string name);

  std::string name;  ///< For messages.
  std::string path;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  Descriptor open() const;
  /// Fewer bytes if the slice ends first.
  std::string read(std::uint64_t at, std::uint64_t count) const;
  /// Throws Error if the part does not lie inside.
  Slice part(std::uint64_t at, std::uint64_t count) const;

  [[noreturn]] void fail(std::string_view cause) const;
};

}  // namespace linkcheck
