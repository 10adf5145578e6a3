// A relocatable ELF object, read through its sections, as a linker reads it.
#include "linkcheck/elf/elf_base.h"

namespace linkcheck {
namespace {

using namespace llvm::ELF;

template <typename Elf>
class ElfObject : public ElfBase<Elf> {
  using Base = ElfBase<Elf>;
  using Base::file_, Base::headers_;
  using Shdr = typename Elf::Shdr;
  using Sym = typename Elf::Sym;
  using ElfWord = typename Elf::Word;

 public:
  explicit ElfObject(std::string_view bytes) : Base(bytes) {
    this->read_section_headers();
    for (const Shdr& header : headers_) {
      if (header.sh_type == SHT_SYMTAB_SHNDX) extended_indexes_ = table<ElfWord>(header);
      if (header.sh_type != SHT_SYMTAB) continue;
      entries_ = take(file_.symbols(&header));
      names_ = to_view(take(file_.getStringTableForSymtab(header, headers_)));
      first_global_ = header.sh_info;
    }
    if (first_global_ > entries_.size()) throw Damaged("its symbol table is invalid");
    read_globals();
  }

  const std::vector<Symbol>& symbols() const override { return globals_; }
  std::optional<Symbol> find_export(const Lookup& /*lookup*/) const override { return std::nullopt; }
  std::vector<std::string_view> export_names() const override { return {}; }

  std::vector<Section> sections() const override {
    std::vector<Section> all(headers_.size());
    for (std::uint32_t index = 0; index < all.size(); ++index) {
      const Shdr& header = headers_[index];
      Section& section = all[index];
      const std::uint32_t type = header.sh_type;
      section.name = this->section_name(header);
      section.allocated = (header.sh_flags & SHF_ALLOC) != 0;
      section.writable = (header.sh_flags & SHF_WRITE) != 0;
      section.code = (header.sh_flags & SHF_EXECINSTR) != 0;
      section.retained = (header.sh_flags & SHF_GNU_RETAIN) != 0 || type == SHT_NOTE ||
                         type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY;
      if ((header.sh_flags & SHF_LINK_ORDER) != 0 && header.sh_link < all.size()) {
        section.follows = header.sh_link;
      }
      if ((type == SHT_RELA || type == SHT_REL) && header.sh_info < all.size()) {
        all[header.sh_info].relocations = index;
      }
    }
    for_each_grouped_section(
        [&](std::uint32_t index, const Shdr& group) { all[index].group = signature(group); });
    return all;
  }

  void read_relocations(const Section& section, std::vector<Relocation>& into) const override {
    into.clear();
    if (section.relocations == 0) return;
    const Shdr& header = headers_[section.relocations];
    if (header.sh_type == SHT_RELA) {
      convert(table<typename Elf::Rela>(header), into);
    } else {
      convert(table<typename Elf::Rel>(header), into);
    }
  }

  bool has_relocation(std::span<const std::uint32_t> types) const override {
    const auto has_type = [&](auto entries) {
      return std::any_of(entries.begin(), entries.end(),
                         [&](const auto& entry) { return contains(types, entry.getType(false)); });
    };
    return std::any_of(headers_.begin(), headers_.end(), [&](const Shdr& header) {
      if (header.sh_type != SHT_RELA && header.sh_type != SHT_REL) return false;
      if (header.sh_info >= headers_.size() || (headers_[header.sh_info].sh_flags & SHF_ALLOC) == 0) {
        return false;
      }
      return header.sh_type == SHT_RELA ? has_type(table<typename Elf::Rela>(header))
                                        : has_type(table<typename Elf::Rel>(header));
    });
  }

 private:
  template <typename T>
  llvm::ArrayRef<T> table(const Shdr& header) const {
    return Base::template records<T>(this->contents(header));
  }

  std::uint32_t section_of(std::size_t symbol) const {
    std::uint32_t index = entries_[symbol].st_shndx;
    if (index == SHN_XINDEX && symbol < extended_indexes_.size()) {
      index = extended_indexes_[symbol];
    } else if (index >= SHN_LORESERVE) {
      return 0;
    }
    return index < headers_.size() ? index : 0;
  }

  template <typename Visit>
  void for_each_grouped_section(Visit visit) const {
    for (const Shdr& header : headers_) {
      if (header.sh_type != SHT_GROUP) continue;
      const llvm::ArrayRef<ElfWord> words = table<ElfWord>(header);
      if (words.empty() || (words[0] & GRP_COMDAT) == 0) continue;
      for (const std::uint32_t index : words.drop_front()) {
        if (index < headers_.size()) visit(index, header);
      }
    }
  }

  std::string_view signature(const Shdr& group) const {
    if (group.sh_info >= entries_.size()) return {};
    const Sym& entry = entries_[group.sh_info];
    if (entry.getType() == STT_SECTION) return this->section_name(headers_[section_of(group.sh_info)]);
    return string_at(names_, entry.st_name);
  }

  void read_globals() {
    std::vector<bool> grouped;
    for_each_grouped_section([&](std::uint32_t index, const Shdr& /*group*/) {
      grouped.resize(headers_.size());
      grouped[index] = true;
    });
    globals_.reserve(entries_.size() - first_global_);
    for (std::size_t index = first_global_; index < entries_.size(); ++index) {
      Symbol& symbol = globals_.emplace_back(Base::to_symbol(entries_[index], names_));
      this->count_name(symbol.name);
      symbol.section = section_of(index);
      if (!grouped.empty() && grouped[symbol.section]) symbol.mergeable = true;
      split_version(symbol);
    }
  }

  /// `.symver` writes the version into the name.
  static void split_version(Symbol& symbol) {
    const std::size_t at = symbol.name.find('@');
    if (at == std::string_view::npos) return;
    symbol.old_version = !symbol.name.substr(at).starts_with("@@");
    symbol.version = symbol.name.substr(at + (symbol.old_version ? 1 : 2));
    symbol.name = symbol.name.substr(0, at);
  }

  template <typename Record>
  void convert(llvm::ArrayRef<Record> entries, std::vector<Relocation>& into) const {
    for (const Record& entry : entries) {
      const std::uint32_t symbol = entry.getSymbol(false);
      if (symbol >= entries_.size()) continue;
      const bool local = symbol < first_global_;
      into.push_back({.type = entry.getType(false),
                      .symbol = local ? Relocation::kLocal : symbol - first_global_,
                      .section = local ? section_of(symbol) : 0});
    }
  }

  llvm::ArrayRef<Sym> entries_;
  llvm::ArrayRef<ElfWord> extended_indexes_;
  std::string_view names_;
  std::uint32_t first_global_ = 0;
  std::vector<Symbol> globals_;
};

}  // namespace

std::shared_ptr<Binary> read_elf_object(std::string_view bytes) { return make_reader<ElfObject>(bytes); }

}  // namespace linkcheck
