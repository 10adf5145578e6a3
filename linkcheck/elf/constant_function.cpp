#include "linkcheck/elf/constant_function.h"

#include <elf.h>

#include <cstring>

#include "linkcheck/support/bytes.h"

namespace linkcheck {
namespace {

/// All zero if the record does not lie within the bytes.
template <typename Record>
Record record_at(std::string_view bytes, std::uint64_t offset) {
  Record record{};
  if (offset <= bytes.size() && sizeof record <= bytes.size() - offset)
    std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

/// The file's bytes from an address on.
std::string_view bytes_at_address(std::string_view file, std::uint64_t address) {
  const auto header = record_at<Elf64_Ehdr>(file, 0);
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = record_at<Elf64_Phdr>(file, header.e_phoff + index * sizeof(Elf64_Phdr));
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      return file.substr(std::min<std::uint64_t>(address - segment.p_vaddr + segment.p_offset, file.size()));
  }
  return {};
}

std::optional<int> x86_constant(std::string_view code) {
  if (code.starts_with("\xF3\x0F\x1E\xFA")) code.remove_prefix(4);  // endbr64
  if (code.starts_with("\x31\xC0\xC3")) return 0;                   // xor eax, eax; ret
  if (code[0] != '\xB8' || code[5] != '\xC3') return std::nullopt;  // mov eax, N; ret
  return static_cast<int>(little_endian(code, 1, 4));
}

std::optional<int> aarch64_constant(std::string_view code) {
  if (little_endian(code, 0, 4) == 0xD503245F) code.remove_prefix(4);  // bti c
  const std::uint64_t move = little_endian(code, 0, 4);
  if (little_endian(code, 4, 4) != 0xD65F03C0) return std::nullopt;  // ret
  if ((move & 0x7FFFFFFF) == 0x2A1F03E0) return 0;                   // mov w0, wzr or mov x0, xzr
  if ((move & 0x7FE0001F) != 0x52800000) return std::nullopt;        // mov w0, N or mov x0, N
  return static_cast<int>((move >> 5) & 0xFFFF);
}

std::optional<int> power_constant(std::string_view code) {
  // li r3, N; blr
  if (little_endian(code, 2, 2) != 0x3860 || little_endian(code, 4, 4) != 0x4E800020) return std::nullopt;
  return static_cast<std::int16_t>(little_endian(code, 0, 2));
}

}  // namespace

std::optional<int> constant_returned_by(const File& library, std::string_view function) {
  constexpr std::size_t kLongestCode = 12;
  if (!library.is_shared_library() || library.target.bits != 64 || library.target.big_endian)
    return std::nullopt;
  const std::optional<Symbol> symbol = library.binary->find_export(Lookup(function));
  if (!symbol) return std::nullopt;
  const auto entry =
      record_at<Elf64_Sym>(library.binary->section_bytes(".dynsym"), symbol->place * sizeof(Elf64_Sym));
  const std::string_view code = bytes_at_address(library.bytes, entry.st_value);
  if (code.size() < kLongestCode) return std::nullopt;
  return library.target.machine == EM_X86_64    ? x86_constant(code)
         : library.target.machine == EM_AARCH64 ? aarch64_constant(code)
         : library.target.machine == EM_PPC64   ? power_constant(code)
                                                : std::nullopt;
}

}  // namespace linkcheck
