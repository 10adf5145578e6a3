#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace linkcheck {

/// What an ELF file is built for. Files link or load together only if all three parts agree.
struct Target {
  std::uint16_t machine = 0;
  std::uint8_t bits = 0;
  bool big_endian = false;

  explicit operator bool() const { return bits != 0; }
  bool operator==(const Target&) const = default;
};

/// How the tools of one processor spell it.
struct Processor {
  Target target;
  std::string_view name;         ///< As `uname -m` prints it.
  std::string_view triplet;      ///< Debian's multiarch folder and cross-compiler prefix.
  std::string_view debian_name;  ///< Also the name in OCI images.
  std::string_view emulations;   ///< Values of ld's -m.
  std::string_view formats;      ///< Values of OUTPUT_FORMAT in a linker script.
  std::string_view interpreter;
  std::uint32_t cache_flags;  ///< Marks its entries in ld.so.cache.
};

/// Null if the processor is not one that we model.
const Processor* processor_of(Target target);
const Processor* processor_named(std::string_view name);
/// From "powerpc64le-linux-gnu", or from a name that starts so, such as a cross compiler's.
const Processor* processor_of_triplet(std::string_view triplet);
const Processor* processor_of_emulation(std::string_view emulation);
const Processor* processor_of_format(std::string_view format);

Target host_target();
/// "64-bit x86_64".
std::string describe(Target target);

}  // namespace linkcheck
