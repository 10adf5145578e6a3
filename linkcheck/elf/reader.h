// Turns bytes into a Binary or an Archive. LLVM is used only behind this header, and its calls that abort
// or read out of bounds on damaged files are avoided. The bytes must outlive the result.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "linkcheck/elf/archive.h"
#include "linkcheck/elf/binary.h"

namespace linkcheck {

/// Thrown by the functions below, and never later: what they return is safe to query.
class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kBitcodeMagic = "BC\xC0\xDE";
constexpr bool is_archive(std::string_view bytes) {
  return bytes.starts_with("!<arch>\n") || bytes.starts_with("!<thin>\n");
}

/// From the header alone, which is all that decides whether a file is skipped.
Target elf_target(std::string_view bytes);

/// An ELF file or LLVM bitcode.
std::shared_ptr<Binary> read_binary(std::string_view bytes);

/// Gives the bytes of a thin archive's member, from its name as stored.
using ThinMemberSource = std::function<std::optional<std::string_view>(const std::string&)>;
std::shared_ptr<Archive> read_archive(std::string_view bytes, ThinMemberSource thin_members);

}  // namespace linkcheck
