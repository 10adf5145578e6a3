// The resolver's dealings with shared libraries: which are read, what binds to them, and which stay needed.
#include "linkcheck/link/resolver.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;

bool yields_to_common(const Symbol& definition) {
  return definition.weak || definition.function || definition.zeroed;
}

}  // namespace

void Resolver::offer_library(std::size_t input) {
  LinkInput& in = result_.inputs[input];
  if (!linker_.drops_libraries_at_once || !in.item.state.as_needed || is_needed_now(in)) {
    in.needed = linker_.drops_libraries_at_once || !in.item.state.as_needed;
    read_library(input);
  } else if (listed_as_dependency_.contains(in.needed_name())) {
    const Strings& needed = in.file->binary->dynamic.needed;
    listed_as_dependency_.insert(needed.begin(), needed.end());
  }
}

bool Resolver::is_needed_now(const LinkInput& library) {
  if (!library.file->binary->has_section_headers) return false;
  // A library that another one lists will be loaded anyway, so only objects can make it needed.
  const bool listed = listed_as_dependency_.contains(library.needed_name());
  if (!listed && wraps_onto_itself(*library.file->binary)) return true;
  forget_resolved();
  return std::any_of(open_.begin(), open_.end(), [&](const LinkSymbol* symbol) {
    const bool asked_for = symbol->strong_in_object || (symbol->strong_in_library && !listed);
    if (!asked_for || symbol->hidden) return false;
    const std::optional<Symbol> found =
        library.file->binary->find_export(Lookup(symbol->name, symbol->version));
    return found && (!symbol->defined() || !yields_to_common(*found));
  });
}

/// A library's reference that --wrap turns to one of its own later symbols counts as a need for it.
bool Resolver::wraps_onto_itself(const Binary& library) const {
  return !wrapped_.empty() &&
         std::any_of(library.symbols().begin(), library.symbols().end(), [&](const Symbol& reference) {
           const std::string_view name = wrapped(reference).name;
           if (reference.weak || name == reference.name) return false;
           const std::optional<Symbol> own = library.find_export(Lookup(name));
           const LinkSymbol* known = result_.symbols.find(name);
           const bool taken = known != nullptr ? known->defined() : is_defined_by_a_library({.name = name});
           return own && own->place > reference.place && !taken;
         });
}

void Resolver::read_library(std::size_t input) {
  const LinkInput& in = result_.inputs[input];
  const std::string name = in.needed_name();
  const std::uint32_t* twin = find_first(
      libraries_, [&](std::uint32_t library) { return result_.input_of(library).needed_name() == name; });
  if (twin != nullptr) {  // The first of one soname stands for all.
    LinkInput& first = result_.inputs[result_.contributors[*twin].input];
    first.needed = std::exchange(result_.inputs[input].needed, false) || first.needed;
    return;
  }
  const Binary& library = *in.file->binary;
  const std::uint32_t self = add_contributor(input, nullptr, library);
  listed_as_dependency_.insert(library.dynamic.needed.begin(), library.dynamic.needed.end());
  if (library.has_section_headers) {
    // The references come first, as they mostly do in the file: the members that lld takes for them do not
    // yet see what the library defines.
    for (const Symbol& symbol : library.symbols()) {
      reading_ = {self, symbol.place};
      refer(wrapped(symbol), self);
    }
    reading_ = {};
    forget_resolved();
    for (LinkSymbol* symbol : open_) bind_to_library(*symbol, Lookup(symbol->name, symbol->version), self);
  }
  libraries_.push_back(self);
}

bool Resolver::may_rebind(const LinkSymbol& symbol) const {
  return linker_.rebinds_from_unneeded_library && symbol.definition == Definition::Shared &&
         !result_.input_of(symbol.definer).needed;
}

bool Resolver::bind_to_library(LinkSymbol& symbol, const Lookup& lookup, std::uint32_t library) {
  const Binary& binary = *result_.contributors[library].binary;
  if (!binary.has_section_headers || (symbol.hidden && !linker_.binds_hidden_to_library)) return false;
  const std::optional<Symbol> found = binary.find_export(lookup);
  if (!found || (library == reading_.library && found->place > reading_.place)) return false;
  if (symbol.definition == Definition::Shared) {
    const std::string_view version =
        result_.contributors[symbol.definer].binary->find_export(lookup)->version;
    const bool same_symbol = version.empty() || found->version.empty() || version == found->version;
    if (!may_rebind(symbol) || !symbol.used_by_object() || !same_symbol) return false;
  } else if (symbol.defined() && (!linker_.library_replaces_common || yields_to_common(*found))) {
    return false;
  }
  if (symbol.definition == Definition::Common && symbol.weakly_defined) {
    result_.unknown.push_back(
        sformat("`{}` is weak, common and in a library, on which GNU ld may fail", symbol.name));
  }
  const bool first_binding = symbol.definition != Definition::Shared;
  symbol.definition = Definition::Shared;
  symbol.definer = library;
  symbol.function = found->function;
  symbol.yields_to_common = yields_to_common(*found);
  if (linker_.keeps_library_on_binding && first_binding) keep_library_of(symbol);
  return true;
}

bool Resolver::bind_to_first_library(LinkSymbol& symbol) {
  if (libraries_.empty()) return false;
  const Lookup lookup(symbol.name, symbol.version);
  return std::any_of(libraries_.begin(), libraries_.end(),
                     [&](std::uint32_t library) { return bind_to_library(symbol, lookup, library); });
}

void Resolver::keep_library_of(const LinkSymbol& symbol) {
  if (symbol.definition != Definition::Shared || !symbol.wanted || !symbol.used_by_object()) return;
  keep_library(symbol.definer);
}

bool Resolver::is_defined_by_a_library(const LinkSymbol& symbol) const {
  const Lookup lookup(symbol.name);
  return std::any_of(libraries_.begin(), libraries_.end(), [&](std::uint32_t library) {
    return result_.contributors[library].binary->find_export(lookup).has_value();
  });
}

bool Resolver::is_exported(const LinkSymbol& symbol) const {
  const bool exports_all =
      result_.line.output == LinkerLine::Output::SharedLibrary || result_.line.export_dynamic;
  if (linker_.static_exports_nothing && libraries_.empty() &&
      result_.line.output == LinkerLine::Output::Program) {
    return false;
  }
  if (symbol.hidden && !linker_.gc_keeps_hidden_for_libraries) return false;
  return (exports_all && !symbol.hidden) || symbol.first_library_user != kNobody ||
         is_defined_by_a_library(symbol);
}

}  // namespace linkcheck
