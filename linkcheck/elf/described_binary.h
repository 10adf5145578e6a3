#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "linkcheck/elf/binary.h"

namespace linkcheck {

/// A binary known only by its symbols: one that is yet to be built, or one that holds LTO bytecode.
class DescribedBinary : public Binary {
 public:
  DescribedBinary(BinaryKind of_kind, Target for_target) {
    kind = of_kind;
    target = for_target;
  }

  /// Copies the symbol's texts.
  void add(Symbol symbol);
  void define(std::string_view name) { add({.name = name, .state = SymbolState::Defined, .function = true}); }
  void require(std::string_view name) { add({.name = name}); }

  const std::vector<Symbol>& symbols() const override { return symbols_; }
  std::optional<Symbol> find_export(const Lookup& lookup) const override;
  std::vector<std::string_view> export_names() const override;

 private:
  std::deque<std::string> texts_;
  std::vector<Symbol> symbols_;
  std::unordered_map<std::string_view, Symbol> exports_;
};

}  // namespace linkcheck
