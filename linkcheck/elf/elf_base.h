// What the readers of ELF objects and of linked ELF files share. For the reader's own files only.
#pragma once

#include <llvm/Object/ELF.h>

#include "linkcheck/elf/reader.h"

namespace linkcheck {

template <typename T>
T take(llvm::Expected<T> value) {
  if (!value) throw Damaged(llvm::toString(value.takeError()));
  return std::move(*value);
}

inline std::string_view to_view(llvm::StringRef text) { return {text.data(), text.size()}; }

/// A string from a table that is known to end in NUL; empty if the offset is outside it.
inline std::string_view string_at(std::string_view table, std::uint64_t offset) {
  return offset < table.size() ? std::string_view(table.data() + offset) : std::string_view();
}

template <typename Elf>
class ElfBase : public Binary {
 public:
  using Sym = typename Elf::Sym;
  using Shdr = typename Elf::Shdr;

  std::string_view section_bytes(std::string_view name) const override {
    for (const Shdr& header : headers_) {
      if (section_name(header) == name && header.sh_type != llvm::ELF::SHT_NOBITS) return contents(header);
    }
    return {};
  }

 protected:
  explicit ElfBase(std::string_view bytes)
      : bytes_(bytes), file_(take(llvm::object::ELFFile<Elf>::create({bytes.data(), bytes.size()}))) {
    target = elf_target(bytes);
  }

  void read_section_headers() {
    const auto headers = take(file_.sections());
    section_names_ = to_view(take(
        file_.getSectionStringTable(headers, [](const llvm::Twine&) { return llvm::Error::success(); })));
    for (const Shdr& header : headers) count_name(section_name(header));
    headers_ = headers;
  }

  /// Entries may all point into one long string, so their names are held to what the file could hold.
  std::string_view count_name(std::string_view name) {
    constexpr std::size_t kMostCopies = 16;
    name_bytes_ += name.size();
    if (name_bytes_ > kMostCopies * bytes_.size())
      throw Damaged(
          sformat("its names overlap so much that they come to over {} times its size", kMostCopies));
    return name;
  }

  std::string_view section_name(const Shdr& header) const {
    return string_at(section_names_, header.sh_name);
  }

  std::string_view contents(const Shdr& header) const {
    return header.sh_offset <= bytes_.size() ? bytes_.substr(header.sh_offset, header.sh_size)
                                             : std::string_view();
  }

  /// The whole records that fit in `bytes`.
  template <typename T>
  static llvm::ArrayRef<T> records(std::string_view bytes) {
    static_assert(alignof(T) == 1, "archive members lie at any even offset");
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  static Symbol to_symbol(const Sym& entry, std::string_view names) {
    using namespace llvm::ELF;
    const unsigned visibility = entry.getVisibility();
    // x86-64 keeps large common symbols under an index of their own.
    constexpr unsigned kLargeCommon = 0xff02;
    const bool common = entry.st_shndx == SHN_COMMON || entry.st_shndx == kLargeCommon;
    return {.name = string_at(names, entry.st_name),
            .state = entry.st_shndx == SHN_UNDEF ? SymbolState::Undefined
                     : common                    ? SymbolState::Common
                                                 : SymbolState::Defined,
            .weak = entry.getBinding() == STB_WEAK,
            .hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL,
            .preemptible = visibility == STV_DEFAULT,
            .function = entry.getType() == STT_FUNC || entry.getType() == STT_GNU_IFUNC,
            .absolute = entry.st_shndx == SHN_ABS,
            .mergeable = entry.getBinding() == STB_GNU_UNIQUE};
  }

  std::string_view bytes_;
  llvm::object::ELFFile<Elf> file_;
  llvm::ArrayRef<Shdr> headers_;
  std::string_view section_names_;
  std::size_t name_bytes_ = 0;
};

/// Makes a Reader<Elf> for the file's class and byte order.
template <template <typename> typename Reader>
std::shared_ptr<Binary> make_reader(std::string_view bytes) {
  using namespace llvm::object;
  const Target target = elf_target(bytes);
  if (target.bits == 64 && target.big_endian) return std::make_shared<Reader<ELF64BE>>(bytes);
  if (target.bits == 64) return std::make_shared<Reader<ELF64LE>>(bytes);
  if (target.big_endian) return std::make_shared<Reader<ELF32BE>>(bytes);
  return std::make_shared<Reader<ELF32LE>>(bytes);
}

std::shared_ptr<Binary> read_elf_object(std::string_view bytes);
std::shared_ptr<Binary> read_linked_elf(std::string_view bytes);
std::shared_ptr<Binary> read_bitcode(std::string_view bytes);
/// The symbols that a slim GCC LTO object keeps in its `.gnu.lto_.symtab` sections.
std::shared_ptr<Binary> read_gcc_lto(const Binary& object);

}  // namespace linkcheck
