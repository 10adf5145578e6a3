#include "linkcheck/elf/isa_note.h"

#include <elf.h>

#include <bit>
#include <cstdint>
#include <string_view>

#include "linkcheck/support/bytes.h"

namespace linkcheck {

const Cpu* marked_isa_level(const Binary& binary) {
  constexpr std::size_t kNoteHeader = 16;
  constexpr std::size_t kPropertyHeader = 8;
  constexpr std::uint32_t kIsaNeeded = 0xC0008002;  // GNU_PROPERTY_X86_ISA_1_NEEDED, a bit for each level.
  if (binary.target.machine != EM_X86_64 || binary.target.bits != 64) return nullptr;
  const std::string_view note = binary.section_bytes(".note.gnu.property");
  for (std::size_t at = kNoteHeader; at + kPropertyHeader + 4 <= note.size();) {
    const auto word = [&](std::size_t index) { return little_endian(note, at + 4 * index, 4); };
    if (word(0) == kIsaNeeded) {
      return word(2) > 1 ? cpu_named(sformat("x86-64-v{}", std::bit_width(word(2)))) : nullptr;
    }
    at += kPropertyHeader + (word(1) + 7) / 8 * 8;
  }
  return nullptr;
}

}  // namespace linkcheck
