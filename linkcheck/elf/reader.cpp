#include "linkcheck/elf/reader.h"

#include "linkcheck/elf/elf_base.h"

namespace linkcheck {
namespace {

using namespace llvm::ELF;

constexpr std::size_t kTypeOffset = 16;
constexpr std::size_t kMachineOffset = 18;

std::uint16_t header_field(std::string_view bytes, std::size_t offset) {
  const unsigned first = static_cast<unsigned char>(bytes[offset]);
  const unsigned second = static_cast<unsigned char>(bytes[offset + 1]);
  return static_cast<std::uint16_t>(bytes[EI_DATA] == ELFDATA2MSB ? first << 8 | second
                                                                  : second << 8 | first);
}

}  // namespace

Target elf_target(std::string_view bytes) {
  if (bytes.size() < sizeof(Elf32_Ehdr)) throw Damaged("it ends inside the ELF header");
  const bool known_class = bytes[EI_CLASS] == ELFCLASS32 || bytes[EI_CLASS] == ELFCLASS64;
  const bool known_order = bytes[EI_DATA] == ELFDATA2LSB || bytes[EI_DATA] == ELFDATA2MSB;
  if (!known_class || !known_order) throw Damaged("its ELF header is invalid");
  return {.machine = header_field(bytes, kMachineOffset),
          .bits = static_cast<std::uint8_t>(bytes[EI_CLASS] == ELFCLASS64 ? 64 : 32),
          .big_endian = bytes[EI_DATA] == ELFDATA2MSB};
}

std::shared_ptr<Binary> read_binary(std::string_view bytes) {
  if (bytes.starts_with(kBitcodeMagic)) return read_bitcode(bytes);
  if (!bytes.starts_with(kElfMagic)) throw Damaged("it is not an ELF file");
  elf_target(bytes);
  const std::uint16_t type = header_field(bytes, kTypeOffset);
  if (type == ET_EXEC || type == ET_DYN) return read_linked_elf(bytes);
  if (type != ET_REL) throw Damaged("it is not an object, a library or a program");
  std::shared_ptr<Binary> object = read_elf_object(bytes);
  const bool slim =
      find_first(object->symbols(), [](const Symbol& s) { return s.name == "__gnu_lto_slim"; }) != nullptr;
  return slim ? read_gcc_lto(*object) : object;
}

}  // namespace linkcheck
