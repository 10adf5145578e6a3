// The resolver's dealings with the options that act on symbols: -u, --defsym, --wrap and the entry point.
#include "linkcheck/link/resolver.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;

void assign(LinkSymbol& symbol) {
  symbol.definition = Definition::ByLinker;
  symbol.definer = kNobody;
  symbol.absolute = true;
}

}  // namespace

void Resolver::force_required_symbols() {
  const LinkerLine& line = result_.line;
  for (const std::string& name : line.required_symbols) force(name);
  for (const auto& [alias, target] : line.aliases) {
    if (!linker_.assigns_last || !contains(line.defined_symbols, target)) force(aliased_name(target));
  }
  if (line.output == LinkerLine::Output::Program || line.output == LinkerLine::Output::PieProgram) {
    force(line.entry);
  }
}

std::string_view Resolver::aliased_name(std::string_view target) const {
  return linker_.wraps_assignments ? wrapped({.name = target}).name : target;
}

void Resolver::announce_assignments() {
  for (const std::string& name : result_.line.defined_symbols)
    intern_reference(result_.symbols.keep(name), {}).assigned = true;
}

void Resolver::assign_symbols() {
  for (const std::string& name : result_.line.defined_symbols) {
    LinkSymbol& symbol = *result_.symbols.intern(result_.symbols.keep(name)).first;
    // GNU ld has stopped already, at a library that is missing from the line.
    if (symbol.definition == Definition::Shared && result_.input_of(symbol.definer).indirect) continue;
    const std::uint32_t definer = symbol.defined_in_output() ? symbol.definer : kNobody;
    assign(symbol);
    if (linker_.gc_follows_replaced_definition) symbol.definer = definer;
  }
}

void Resolver::add_wrapper(const std::string& name) {
  SymbolTable& table = result_.symbols;
  const std::string_view real = table.keep(name);
  wrapped_[real] = table.keep("__wrap_" + name);
  wrapped_[table.keep("__real_" + name)] = real;
}

/// lld resolves the plain name like any other. If it has met that name, even in an archive's index, it then
/// asks for the wrapper, as strongly as the name is bound.
void Resolver::wrap_resolved(const std::string& name) {
  LinkSymbol& plain = intern_reference(result_.symbols.keep(name), {});
  const bool mentioned = plain.used() || plain.forced;
  const std::size_t* offered = find_first(
      remembered_archives_, [&](std::size_t input) { return result_.inputs[input].file->defines(name); });
  if (!mentioned && offered == nullptr && !plain.defined()) return;
  if (plain.defined_in_output()) {
    plain.wanted = plain.definition != Definition::Weak;
  } else if (plain.defined() && !plain.used_by_object() && !plain.forced &&
             plain.definer < plain.first_library_user) {
    const Contributor& library = result_.contributors[plain.definer];
    plain.wanted =
        (offered != nullptr && *offered < library.input) || !library.binary->find_export(Lookup(name))->weak;
  }
  const bool strong = plain.wanted || (!mentioned && !plain.defined());

  add_wrapper(name);
  LinkSymbol& wrapper = intern_reference(wrapped_[name], {});
  if (strong || !wrapper.used_by_object()) wrapper.wanted = strong;
  if (strong) look_in_archives(wrapper);
  if (plain.definition == Definition::ByLinker) assign(wrapper);  // --defsym is evaluated again, by name.
  if (!wrapper.used_by_object()) {
    wrapper.first_object_user = plain.defined_in_output() ? plain.definer : plain.first_object_user;
  }
  const LinkSymbol* real = result_.symbols.find("__real_" + name);
  if (real != nullptr && !plain.used_by_object()) plain.first_object_user = real->first_object_user;
  if (result_.line.gc_sections) return;
  for (const LinkSymbol* symbol : {&plain, plain.forced ? &wrapper : &plain}) {
    if (symbol->definition == Definition::Shared && symbol->wanted) keep_library(symbol->definer);
  }
}

void Resolver::force(std::string_view name) {
  LinkSymbol& symbol = intern_reference(result_.symbols.keep(std::string(name)), {});
  symbol.forced = true;
  if (!linker_.forces_members_only) symbol.wanted = true;
  look_in_archives(symbol);
}

Symbol Resolver::wrapped(Symbol symbol) const {
  if (wrapped_.empty()) return symbol;
  const auto found = wrapped_.find(symbol.name);
  if (found == wrapped_.end() || (!symbol.version.empty() && !linker_.wraps_every_version)) return symbol;
  symbol.name = found->second;
  symbol.version = {};
  return symbol;
}

}  // namespace linkcheck
