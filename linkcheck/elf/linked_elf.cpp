// A shared library or program, read through its segments, as the loader reads it. Symbols are found
// through the file's own hash table, so a look-up touches a few pages of even the largest library.
#include "linkcheck/elf/elf_base.h"

namespace linkcheck {
namespace {

using namespace llvm::ELF;

constexpr std::uint16_t kVersionIndexMask = 0x7fff;
/// Versions 0 and 1 mean "local" and "none".
constexpr std::uint16_t kFirstVersion = 2;

std::uint32_t copy_relocation_type(std::uint16_t machine) {
  switch (machine) {
    case EM_AARCH64:
      return R_AARCH64_COPY;
    case EM_PPC64:
      return R_PPC64_COPY;
    case EM_ARM:
      return R_ARM_COPY;
    default:
      return R_X86_64_COPY;  // The same number on i386.
  }
}

template <typename Elf>
class LinkedElf : public ElfBase<Elf> {
  using Base = ElfBase<Elf>;
  using Base::bytes_, Base::file_, Base::headers_;
  using Sym = typename Elf::Sym;
  using Dyn = typename Elf::Dyn;
  using Phdr = typename Elf::Phdr;
  using ElfWord = typename Elf::Word;
  using Address = typename Elf::Addr;

 public:
  explicit LinkedElf(std::string_view bytes) : Base(bytes), segments_(take(file_.program_headers())) {
    try {
      this->read_section_headers();
    } catch (const Damaged&) {
      headers_ = {};  // The loader never reads them.
    }
    this->has_section_headers = !headers_.empty();
    const unsigned system = file_.getHeader().e_ident[EI_OSABI];
    this->foreign_system = system != ELFOSABI_NONE && system != ELFOSABI_GNU;
    this->debug_only = std::any_of(headers_.begin(), headers_.end(), [](const auto& header) {
      return header.sh_type == SHT_NOBITS && (header.sh_flags & SHF_EXECINSTR) != 0;
    });
    if (!this->debug_only) read_segments();
    const bool program = file_.getHeader().e_type == ET_EXEC || (tag(DT_FLAGS_1) & DF_1_PIE) != 0;
    this->kind = program ? BinaryKind::Program : BinaryKind::SharedLibrary;
    if (tags_.empty()) return;
    read_names();
    read_versions();
    read_symbol_table();
    read_imports();
  }

  const std::vector<Symbol>& symbols() const override { return imports_; }

  std::optional<Symbol> find_export(const Lookup& lookup) const override {
    return gnu_buckets_.empty() ? find_by_sysv_hash(lookup) : find_by_gnu_hash(lookup);
  }

  std::vector<std::string_view> export_names() const override {
    std::vector<std::string_view> names;
    for (const Sym& entry : entries_) {
      if (is_export(entry)) names.push_back(string_at(strings_, entry.st_name));
    }
    return names;
  }

  bool binds_at_load(std::string_view name) const override {
    if (!relocated_) {
      std::vector<bool> named(entries_.size());
      for_each_relocation([&](std::uint32_t symbol, std::uint32_t /*type*/) { named[symbol] = true; });
      relocated_.emplace();
      for (const Symbol& symbol : imports_) {
        if (named[symbol.place]) relocated_->push_back(symbol.name);
      }
      std::sort(relocated_->begin(), relocated_->end());
    }
    return std::binary_search(relocated_->begin(), relocated_->end(), name);
  }

 private:
  void read_segments() {
    for (const Phdr& segment : segments_) {
      const bool wanted =
          segment.p_type == PT_LOAD || segment.p_type == PT_DYNAMIC || segment.p_type == PT_INTERP;
      if (!wanted || segment.p_filesz == 0) continue;
      if (segment.p_offset > bytes_.size() || segment.p_filesz > bytes_.size() - segment.p_offset) {
        throw Damaged("it is truncated: a segment lies past the end of the file");
      }
      const std::string_view body = bytes_.substr(segment.p_offset, segment.p_filesz);
      if (segment.p_type == PT_INTERP) this->dynamic.interpreter = body.substr(0, body.find('\0'));
      if (segment.p_type != PT_DYNAMIC) continue;
      tags_ = Base::template records<Dyn>(body).take_until(
          [](const Dyn& entry) { return entry.getTag() == DT_NULL; });
    }
  }

  std::uint64_t tag(std::int64_t wanted) const {
    const Dyn* entry = find_first(tags_, [&](const Dyn& candidate) { return candidate.getTag() == wanted; });
    return entry != nullptr ? entry->getVal() : 0;
  }

  /// From the address that a tag gives to the end of the file: after patchelf a table may span two segments.
  std::string_view bytes_at(std::int64_t address_tag) const {
    const std::uint64_t address = tag(address_tag);
    if (address == 0) return {};
    for (const Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD && address >= segment.p_vaddr &&
          address - segment.p_vaddr < segment.p_filesz) {
        return bytes_.substr(segment.p_offset + (address - segment.p_vaddr));
      }
    }
    return {};
  }

  template <typename T>
  static const T& record_at(std::string_view bytes, std::uint64_t offset) {
    if (offset > bytes.size() || sizeof(T) > bytes.size() - offset) {
      throw Damaged("its version tables are invalid");
    }
    return Base::template records<T>(bytes.substr(offset))[0];
  }

  std::string copy_of(std::string_view name) { return std::string(this->count_name(name)); }

  void read_names() {
    strings_ = bytes_at(DT_STRTAB).substr(0, tag(DT_STRSZ));
    strings_ = strings_.substr(0, strings_.rfind('\0') + 1);
    DynamicInfo& info = this->dynamic;
    for (const Dyn& entry : tags_) {
      const std::int64_t type = entry.getTag();
      if (type != DT_NEEDED && type != DT_SONAME && type != DT_RPATH && type != DT_RUNPATH) continue;
      if (entry.getVal() >= strings_.size()) throw Damaged("its dynamic section is invalid");
      const std::string text = copy_of(string_at(strings_, entry.getVal()));
      if (type == DT_NEEDED) info.needed.push_back(text);
      if (type == DT_SONAME) info.soname = text;
      if (type == DT_RPATH) info.rpath = text;
      if (type == DT_RUNPATH) info.runpath = text;
    }
    info.no_default_folders = (tag(DT_FLAGS_1) & DF_1_NODEFLIB) != 0;
  }

  void name_version(std::uint16_t index, std::string_view name) {
    index &= kVersionIndexMask;
    if (index >= version_names_.size()) version_names_.resize(index + 1U);
    version_names_[index] = name;
  }

  void read_versions() {
    // Each table is a list linked by forward offsets, so a walk always ends.
    const std::string_view definitions = bytes_at(DT_VERDEF);
    for (std::uint64_t at = 0; !definitions.empty();) {
      const auto& definition = record_at<typename Elf::Verdef>(definitions, at);
      const std::string_view name =
          string_at(strings_, record_at<typename Elf::Verdaux>(definitions, at + definition.vd_aux).vda_name);
      this->dynamic.versions.push_back(copy_of(name));
      if ((definition.vd_flags & VER_FLG_BASE) == 0) name_version(definition.vd_ndx, name);
      if (definition.vd_next == 0) break;
      at += definition.vd_next;
    }
    const std::string_view needs = bytes_at(DT_VERNEED);
    for (std::uint64_t at = 0; !needs.empty();) {
      const auto& need = record_at<typename Elf::Verneed>(needs, at);
      read_needs(string_at(strings_, need.vn_file), needs, at + need.vn_aux);
      if (need.vn_next == 0) break;
      at += need.vn_next;
    }
  }

  void read_needs(std::string_view library, std::string_view needs, std::uint64_t at) {
    for (;;) {
      const auto& need = record_at<typename Elf::Vernaux>(needs, at);
      const std::string_view name = string_at(strings_, need.vna_name);
      if (this->dynamic.version_needs.size() > kVersionIndexMask) {
        throw Damaged("its version tables are invalid");
      }
      this->dynamic.version_needs.push_back(
          {copy_of(library), copy_of(name), (need.vna_flags & VER_FLG_WEAK) != 0});
      name_version(need.vna_other, name);
      if (need.vna_next == 0) break;
      at += need.vna_next;
    }
  }

  void read_gnu_hash() {
    const std::string_view table = bytes_at(DT_GNU_HASH);
    const llvm::ArrayRef<ElfWord> words = Base::template records<ElfWord>(table);
    constexpr std::size_t kHeaderWords = 4;
    if (words.size() < kHeaderWords) return;
    const std::uint64_t buckets_start = kHeaderWords + std::uint64_t{words[2]} * (Elf::Is64Bits ? 2 : 1);
    if (words[2] == 0 || buckets_start + words[0] > words.size()) throw Damaged("its hash table is invalid");
    first_hashed_ = words[1];
    bloom_shift_ = words[3] % 32;
    bloom_ =
        Base::template records<Address>(table.substr(kHeaderWords * sizeof(ElfWord))).take_front(words[2]);
    gnu_buckets_ = words.slice(buckets_start, words[0]);
    gnu_chains_ = words.drop_front(buckets_start + words[0]);
  }

  void read_sysv_hash() {
    const llvm::ArrayRef<ElfWord> words = Base::template records<ElfWord>(bytes_at(DT_HASH));
    if (words.size() < 2) return;
    if (std::uint64_t{2} + words[0] + words[1] > words.size()) throw Damaged("its hash table is invalid");
    sysv_buckets_ = words.slice(2, words[0]);
    sysv_chains_ = words.slice(std::size_t{2} + words[0], words[1]);
  }

  /// The dynamic section does not say how many symbols there are.
  std::size_t count_symbols() const {
    const auto* section =
        find_first(headers_, [](const auto& header) { return header.sh_type == SHT_DYNSYM; });
    if (section != nullptr) return section->sh_size / sizeof(Sym);
    std::size_t count = std::max<std::size_t>(sysv_chains_.size(), first_hashed_);
    for (const std::uint32_t start : gnu_buckets_) count = std::max(count, start + std::size_t{1});
    while (count > first_hashed_ && count - first_hashed_ < gnu_chains_.size() &&
           (gnu_chains_[count - first_hashed_ - 1] & 1) == 0) {
      ++count;
    }
    for_each_relocation([&](std::uint32_t symbol, std::uint32_t /*type*/) {
      count = std::max(count, symbol + std::size_t{1});
    });
    return count;
  }

  void read_symbol_table() {
    read_gnu_hash();
    if (gnu_buckets_.empty()) read_sysv_hash();
    entries_ = Base::template records<Sym>(bytes_at(DT_SYMTAB));
    entries_ = entries_.take_front(count_symbols());
    version_indexes_ = Base::template records<typename Elf::Half>(bytes_at(DT_VERSYM));
  }

  template <typename Visit>
  void for_each_relocation(Visit visit) const {
    const auto scan = [&](auto entries) {
      for (const auto& entry : entries) {
        const std::uint32_t symbol = entry.getSymbol(false);
        if (symbol != 0 && symbol < entries_.size()) visit(symbol, entry.getType(false));
      }
    };
    const auto with_addends = [](std::string_view bytes) {
      return Base::template records<typename Elf::Rela>(bytes);
    };
    const auto plain = [](std::string_view bytes) {
      return Base::template records<typename Elf::Rel>(bytes);
    };
    // The relative relocations come first, are most of the table, and name no symbol.
    const auto table = with_addends(bytes_at(DT_RELA).substr(0, tag(DT_RELASZ)));
    scan(table.drop_front(std::min<std::uint64_t>(tag(DT_RELACOUNT), table.size())));
    scan(plain(bytes_at(DT_REL).substr(0, tag(DT_RELSZ))));
    const std::string_view calls = bytes_at(DT_JMPREL).substr(0, tag(DT_PLTRELSZ));
    if (tag(DT_PLTREL) == DT_RELA) {
      scan(with_addends(calls));
    } else {
      scan(plain(calls));
    }
  }

  Symbol symbol_at(std::size_t index) const {
    Symbol symbol = Base::to_symbol(entries_[index], strings_);
    symbol.place = static_cast<std::uint32_t>(index);
    const std::size_t section = entries_[index].st_shndx;
    symbol.zeroed = !symbol.function && section < headers_.size() &&
                    headers_[section].sh_type == SHT_NOBITS && entries_[index].st_size > 0;
    if (index >= version_indexes_.size()) return symbol;
    const std::uint16_t version = version_indexes_[index] & kVersionIndexMask;
    if (version < version_names_.size()) symbol.version = version_names_[version];
    symbol.old_version = version != version_indexes_[index];
    symbol.first_version = version <= kFirstVersion;
    return symbol;
  }

  void read_imports() {
    const auto add = [&](std::size_t index) {
      this->count_name(imports_.emplace_back(symbol_at(index)).name);
    };
    for (std::size_t index = 1; index < entries_.size(); ++index) {
      const Sym& entry = entries_[index];
      if (entry.st_shndx == SHN_UNDEF && entry.st_name != 0) add(index);
    }
    if (this->kind != BinaryKind::Program) return;
    // A program defines its own copy of a library's variable, but the library must still supply the value.
    const std::uint32_t copy = copy_relocation_type(this->target.machine);
    for_each_relocation([&](std::uint32_t symbol, std::uint32_t type) {
      if (type == copy) add(symbol);
    });
  }

  static bool is_export(const Sym& entry) {
    return entry.st_shndx != SHN_UNDEF && entry.getBinding() != STB_LOCAL;
  }

  std::optional<Symbol> match(std::size_t index, const Lookup& lookup) const {
    if (index >= entries_.size() || !is_export(entries_[index])) return std::nullopt;
    const Symbol symbol = symbol_at(index);
    if (symbol.name != lookup.name || !lookup.accepts(symbol)) return std::nullopt;
    return symbol;
  }

  std::optional<Symbol> find_by_gnu_hash(const Lookup& lookup) const {
    constexpr std::uint32_t kBits = 8 * sizeof(Address);
    const std::uint64_t filter = bloom_[(lookup.hash / kBits) & (bloom_.size() - 1)];
    if (((filter >> (lookup.hash % kBits)) & (filter >> ((lookup.hash >> bloom_shift_) % kBits)) & 1) == 0) {
      return std::nullopt;
    }
    const std::uint32_t start = gnu_buckets_[lookup.hash % static_cast<std::uint32_t>(gnu_buckets_.size())];
    if (start == 0 || start < first_hashed_) return std::nullopt;
    for (std::size_t link = start - first_hashed_; link < gnu_chains_.size(); ++link) {
      const std::uint32_t hash = gnu_chains_[link];
      if ((hash | 1) == (lookup.hash | 1)) {
        if (auto symbol = match(link + first_hashed_, lookup)) return symbol;
      }
      if ((hash & 1) != 0) break;
    }
    return std::nullopt;
  }

  std::optional<Symbol> find_by_sysv_hash(const Lookup& lookup) const {
    if (sysv_buckets_.empty()) return std::nullopt;
    std::uint32_t index = sysv_buckets_[llvm::object::hashSysV({lookup.name.data(), lookup.name.size()}) %
                                        sysv_buckets_.size()];
    for (std::size_t steps = 0; index != 0 && index < sysv_chains_.size() && steps < sysv_chains_.size();
         ++steps) {
      if (auto symbol = match(index, lookup)) return symbol;
      index = sysv_chains_[index];
    }
    return std::nullopt;
  }

  llvm::ArrayRef<Phdr> segments_;
  llvm::ArrayRef<Dyn> tags_;
  llvm::ArrayRef<Sym> entries_;
  llvm::ArrayRef<typename Elf::Half> version_indexes_;
  llvm::ArrayRef<Address> bloom_;
  llvm::ArrayRef<ElfWord> gnu_buckets_, gnu_chains_, sysv_buckets_, sysv_chains_;
  std::uint32_t first_hashed_ = 0;
  std::uint32_t bloom_shift_ = 0;
  std::string_view strings_;
  std::vector<std::string_view> version_names_;
  std::vector<Symbol> imports_;
  mutable std::optional<std::vector<std::string_view>> relocated_;
};

}  // namespace

std::shared_ptr<Binary> read_linked_elf(std::string_view bytes) { return make_reader<LinkedElf>(bytes); }

}  // namespace linkcheck
