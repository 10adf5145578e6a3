// The symbol tables of objects that hold compiler bytecode in place of machine code.
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Object/IRSymtab.h>

#include "linkcheck/elf/described_binary.h"
#include "linkcheck/elf/elf_base.h"

namespace linkcheck {
namespace {

/// The values of the linker plugin interface, which GCC stores as they are.
enum GccKind : char { kDefinition, kWeakDefinition, kUndefined, kWeakUndefined, kCommon };
constexpr char kInternalVisibility = 2;

/// Each entry: name, NUL, COMDAT key, NUL, kind, visibility, 8 bytes of size, 4 of slot.
void add_gcc_symbols(std::string_view table, DescribedBinary& object) {
  constexpr std::size_t kFixedPart = 14;
  while (!table.empty()) {
    const std::size_t name_end = table.find('\0');
    const std::size_t key_end = table.find('\0', name_end + 1);
    if (name_end == std::string_view::npos || key_end == std::string_view::npos ||
        table.size() - key_end <= kFixedPart) {
      throw Damaged("its LTO symbol table is invalid");
    }
    const char kind = table[key_end + 1];
    const char visibility = table[key_end + 2];
    object.add({.name = table.substr(0, name_end),
                .state = kind == kCommon      ? SymbolState::Common
                         : kind >= kUndefined ? SymbolState::Undefined
                                              : SymbolState::Defined,
                .weak = kind == kWeakDefinition || kind == kWeakUndefined,
                .hidden = visibility >= kInternalVisibility,
                .preemptible = visibility == 0,
                .mergeable = key_end > name_end + 1});
    table.remove_prefix(key_end + 1 + kFixedPart);
  }
}

/// The blob that is all of a top-level bitcode block. LLVM's own bit reader aborts on a damaged one.
std::string_view bitcode_blob(std::string_view bytes, unsigned block_id) {
  using llvm::support::endian::read32le;
  using llvm::support::endian::read64le;
  constexpr std::size_t kBlockHeaderSize = 8;
  constexpr unsigned kLengthStart = 24;  // In bits, after the definition of the one abbreviation.
  bytes.remove_prefix(kBitcodeMagic.size());
  while (bytes.size() >= kBlockHeaderSize) {
    const unsigned id = (read32le(bytes.data()) >> 2) & 0xff;
    const std::string_view body = bytes.substr(kBlockHeaderSize, std::size_t{4} * read32le(bytes.data() + 4));
    bytes.remove_prefix(kBlockHeaderSize + body.size());
    if (id != block_id || body.size() < sizeof(std::uint64_t)) continue;
    // The length comes five bits at a time, each with a sixth that says whether more follow.
    const std::uint64_t bits = read64le(body.data());
    std::uint64_t length = 0;
    for (unsigned at = kLengthStart, shift = 0; at + 6 <= 64; at += 6, shift += 5) {
      length |= ((bits >> at) & 31) << shift;
      if (((bits >> at) & 32) == 0) return body.substr(at + 6 <= 32 ? 4 : 8, length);
    }
  }
  return {};
}

}  // namespace

std::shared_ptr<Binary> read_gcc_lto(const Binary& object) {
  auto described = std::make_shared<DescribedBinary>(BinaryKind::Object, object.target);
  described->lto = Binary::Lto::Gcc;
  for (const Section& section : object.sections()) {
    if (section.name.starts_with(".gnu.lto_.symtab")) {
      add_gcc_symbols(object.section_bytes(section.name), *described);
    }
  }
  return described;
}

std::shared_ptr<Binary> read_bitcode(std::string_view bytes) {
  // Only the ready-made symbol table is read. Building one would parse the whole module, which works only
  // for bitcode no newer than our LLVM and is not safe on damaged input.
  namespace storage = llvm::irsymtab::storage;
  const std::string_view table = bitcode_blob(bytes, llvm::bitc::SYMTAB_BLOCK_ID);
  const std::string_view strings = bitcode_blob(bytes, llvm::bitc::STRTAB_BLOCK_ID);
  if (table.size() < sizeof(storage::Header)) throw Damaged("it is LLVM bitcode without a symbol table");
  const auto& header = *reinterpret_cast<const storage::Header*>(table.data());
  const auto text = [&](const storage::Str& where) {
    return where.Offset <= strings.size() ? strings.substr(where.Offset, where.Size) : std::string_view();
  };
  const std::uint64_t offset = header.Symbols.Offset;
  if (offset + std::uint64_t{header.Symbols.Size} * sizeof(storage::Symbol) > table.size()) {
    throw Damaged("its LLVM symbol table is invalid");
  }

  const Processor* processor = processor_of_triplet(text(header.TargetTriple));
  auto described = std::make_shared<DescribedBinary>(BinaryKind::Object,
                                                     processor != nullptr ? processor->target : Target());
  described->lto = Binary::Lto::Llvm;
  for (const storage::Symbol& entry : header.Symbols.get({table.data(), table.size()})) {
    using Flag = storage::Symbol;
    const auto has = [&](unsigned bit) { return ((entry.Flags >> bit) & 1U) != 0; };
    if (!has(Flag::FB_global) || has(Flag::FB_format_specific)) continue;
    const unsigned visibility = (entry.Flags >> Flag::FB_visibility) & 3U;
    described->add({.name = text(entry.Name),
                    .state = has(Flag::FB_undefined) ? SymbolState::Undefined
                             : has(Flag::FB_common)  ? SymbolState::Common
                                                     : SymbolState::Defined,
                    .weak = has(Flag::FB_weak),
                    .hidden = visibility == llvm::GlobalValue::HiddenVisibility,
                    .preemptible = visibility == llvm::GlobalValue::DefaultVisibility,
                    .function = has(Flag::FB_executable),
                    .mergeable = entry.ComdatIndex != ~std::uint32_t{0}});
  }
  return described;
}

}  // namespace linkcheck
