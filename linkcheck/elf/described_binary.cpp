#include "linkcheck/elf/described_binary.h"

namespace linkcheck {

void DescribedBinary::add(Symbol symbol) {
  symbol.name = texts_.emplace_back(symbol.name);
  if (!symbol.version.empty()) symbol.version = texts_.emplace_back(symbol.version);
  if (kind == BinaryKind::Object || symbol.state == SymbolState::Undefined) {
    symbols_.push_back(symbol);
  } else {
    exports_.emplace(symbol.name, symbol);
  }
}

std::optional<Symbol> DescribedBinary::find_export(const Lookup& lookup) const {
  const auto found = exports_.find(lookup.name);
  if (found == exports_.end() || !lookup.accepts(found->second)) return std::nullopt;
  return found->second;
}

std::vector<std::string_view> DescribedBinary::export_names() const {
  std::vector<std::string_view> names;
  names.reserve(exports_.size());
  for (const auto& [name, symbol] : exports_) names.push_back(name);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace linkcheck
