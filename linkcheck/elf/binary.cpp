#include "linkcheck/elf/binary.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace linkcheck {
namespace {

std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
  return hash;
}

/// A mangled name refers back to its own parts with S_, S0_, T_ and so on, and each two can double its
/// length.
bool refers_back_too_often(std::string_view name) {
  constexpr int kMostReferences = 20;
  int references = 0;
  for (std::size_t at = name.find_first_of("ST"); at < name.size(); at = name.find_first_of("ST", at)) {
    at = name.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", at);
    references += static_cast<int>(at < name.size() && name[at] == '_');
  }
  return references > kMostReferences;
}

}  // namespace

Lookup::Lookup(std::string_view wanted_name, std::string_view wanted_version, By asker)
    : name(wanted_name), version(wanted_version), by(asker), hash(gnu_hash(wanted_name)) {}

bool Lookup::accepts(const Symbol& definition) const {
  // The loader is the more lenient: it serves programs built before a library had versions, and the reverse.
  const bool lenient = by == By::Loader;
  if (version.empty()) return !definition.old_version || (lenient && definition.first_version);
  return definition.version == version || (lenient && definition.version.empty());
}

bool Binary::defines(std::string_view name) const {
  if (kind != BinaryKind::Object) return find_export(Lookup(name)).has_value();
  return std::any_of(symbols().begin(), symbols().end(), [&](const Symbol& symbol) {
    return symbol.state != SymbolState::Undefined && symbol.name == name;
  });
}

bool Binary::imports_any(std::string_view patterns) const {
  return std::any_of(symbols().begin(), symbols().end(), [&](const Symbol& symbol) {
    return symbol.state == SymbolState::Undefined && matches_any(patterns, symbol.name);
  });
}

std::string demangle(std::string_view name) {
  std::string mangled(name);
  if (!name.starts_with("_Z") || refers_back_too_often(name)) return mangled;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : mangled;
}

}  // namespace linkcheck
