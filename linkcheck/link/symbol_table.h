// The linker's global symbols. A shared library's exports enter it only when something refers to them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "linkcheck/support/name_table.h"

namespace linkcheck {

/// In place of a contributor's number.
constexpr std::uint32_t kNobody = ~std::uint32_t{0};

struct LinkSymbol {
  /// A later one replaces an earlier one.
  enum class Definition : std::uint8_t { None, Shared, Weak, Common, Strong, ByLinker };

  std::string_view name;
  std::string_view version;  ///< Set only for a reference to one particular version.
  std::uint32_t hash = 0;
  std::uint32_t definer = kNobody;
  std::uint32_t section = 0;  ///< In the definer.
  std::uint32_t first_object_user = kNobody;
  std::uint32_t first_library_user = kNobody;
  Definition definition = Definition::None;
  bool strong_in_object : 1 = false;
  bool strong_in_library : 1 = false;
  /// Undefined and not weak in the linker's eyes, so an archive member is taken for it.
  bool wanted : 1 = false;
  bool forced : 1 = false;    ///< Named by -u, or the like.
  bool assigned : 1 = false;  ///< --defsym is going to define it.
  bool hidden : 1 = false;
  bool preemptible : 1 = true;
  bool absolute : 1 = false;
  bool function : 1 = false;
  bool mergeable : 1 = false;
  bool weakly_defined : 1 = false;  ///< By some object, whichever definition won.
  bool once_common : 1 = false;
  bool yields_to_common : 1 = false;  ///< Said of a library's definition.

  bool defined() const { return definition != Definition::None; }
  bool used_by_object() const { return first_object_user != kNobody; }
  bool used() const { return used_by_object() || first_library_user != kNobody; }
  bool defined_in_output() const { return definition > Definition::Shared; }
};

class SymbolTable {
 public:
  /// The symbol, whose address never changes, and whether it is new. The texts must outlive the table.
  std::pair<LinkSymbol*, bool> intern(std::string_view name, std::string_view version = {}) {
    const std::uint32_t hash = NameTable::hash(name);
    if (const std::uint32_t known = position_of(name, version, hash); known != NameTable::kNone) {
      return {&all_[known], false};
    }
    table_.insert(hash, static_cast<std::uint32_t>(all_.size()));
    return {&all_.emplace_back(LinkSymbol{.name = name, .version = version, .hash = hash}), true};
  }

  const LinkSymbol* find(std::string_view name, std::string_view version = {}) const {
    const std::uint32_t position = position_of(name, version, NameTable::hash(name));
    return position == NameTable::kNone ? nullptr : &all_[position];
  }

  /// A copy of `text` that lives as long as the table.
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  const std::deque<LinkSymbol>& all() const { return all_; }

 private:
  std::uint32_t position_of(std::string_view name, std::string_view version, std::uint32_t hash) const {
    return table_.find(
        hash, [&](std::uint32_t at) { return all_[at].name == name && all_[at].version == version; });
  }

  std::deque<LinkSymbol> all_;
  std::deque<std::string> texts_;
  NameTable table_;
};

}  // namespace linkcheck
