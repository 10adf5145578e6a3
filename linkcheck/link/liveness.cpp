#include "linkcheck/link/liveness.h"

#include <unordered_map>

namespace linkcheck {
namespace {

constexpr std::string_view kAlwaysKept =
    ".init .fini .ctors* .dtors* .jcr .init_array* .fini_array* .preinit_array* .eh_frame";

}  // namespace

void Liveness::prepare() {
  objects_.resize(link_.contributors.size());
  std::unordered_map<std::string_view, std::uint32_t> group_owners;
  for (std::uint32_t self = 0; self < objects_.size(); ++self) {
    Object& object = objects_[self];
    object.sections = link_.contributors[self].binary->sections();
    for (const Section& section : object.sections) {
      object.discarded.push_back(!section.group.empty() &&
                                 group_owners.try_emplace(section.group, self).first->second != self);
    }
    object.reached.assign(object.sections.size(), !link_.line.gc_sections);
  }
  if (link_.line.gc_sections) collect_garbage();
}

void Liveness::mark(std::uint32_t contributor, std::uint32_t section) {
  Object& object = objects_[contributor];
  if (section == 0 || section >= object.reached.size() || object.reached[section] ||
      object.discarded[section]) {
    return;
  }
  object.reached[section] = true;
  to_follow_.emplace_back(contributor, section);
}

void Liveness::mark(const LinkSymbol* symbol) {
  if (symbol == nullptr) return;
  if (symbol->defined_in_output() && symbol->definer != kNobody) mark(symbol->definer, symbol->section);
  if (symbol->definition == LinkSymbol::Definition::ByLinker) {
    const auto alias = link_.line.aliases.find(symbol->name);
    if (alias != link_.line.aliases.end()) mark_aliased(alias->second);
  }
  if (symbol->defined() || !(symbol->name.starts_with("__start_") || symbol->name.starts_with("__stop_"))) {
    return;
  }
  const std::string_view name = symbol->name.substr(symbol->name.find('_', 2) + 1);
  for (std::uint32_t self = 0; self < objects_.size(); ++self) {
    for (std::uint32_t index = 0; index < objects_[self].sections.size(); ++index) {
      if (objects_[self].sections[index].name == name) mark(self, index);
    }
  }
}

void Liveness::mark_aliased(const std::string& target) {
  if (followed_aliases_.insert(target).second) mark(link_.symbols.find(resolver_.aliased_name(target)));
}

void Liveness::mark_roots() {
  const LinkerLine& line = link_.line;
  if (link_.linker.assignments_are_roots) {
    for (const auto& [alias, target] : line.aliases) mark_aliased(target);
  }
  mark(link_.symbols.find(line.entry));
  for (const Strings* names : {&line.forced_symbols, &line.required_symbols}) {
    for (const std::string& name : *names) mark(link_.symbols.find(name));
  }
  for (const LinkSymbol& symbol : link_.symbols.all()) {
    if (symbol.defined_in_output() && resolver_.is_exported(symbol)) mark(&symbol);
  }
  for (const auto& [contributor, section] : resolver_.replaced_exports()) mark(contributor, section);
  for (std::uint32_t self = 0; self < objects_.size(); ++self) {
    const std::vector<Section>& sections = objects_[self].sections;
    for (std::uint32_t index = 0; index < sections.size(); ++index) {
      if (sections[index].allocated &&
          (sections[index].retained || matches_any(kAlwaysKept, sections[index].name))) {
        mark(self, index);
      }
    }
    const Binary& binary = *link_.contributors[self].binary;
    if (!sections.empty() || binary.kind != BinaryKind::Object) continue;
    for (const Symbol& symbol : binary.symbols()) mark(resolver_.entry_for(symbol));
  }
}

void Liveness::follow(std::uint32_t contributor, std::uint32_t section) {
  const Binary& binary = *link_.contributors[contributor].binary;
  const std::vector<Section>& sections = objects_[contributor].sections;
  // Unwind tables mention every function, and keep none alive.
  const bool unwind_table = sections[section].name == ".eh_frame";
  binary.read_relocations(sections[section], relocations_);
  for (const Relocation& relocation : relocations_) {
    if (relocation.symbol != Relocation::kLocal) {
      const Symbol& symbol = binary.symbols()[relocation.symbol];
      if (!unwind_table || !symbol.function) mark(resolver_.entry_for(symbol));
    } else if (!unwind_table || !sections[relocation.section].code) {
      mark(contributor, relocation.section);
    }
  }
}

void Liveness::collect_garbage() {
  mark_roots();
  while (!to_follow_.empty()) {
    while (!to_follow_.empty()) {
      const auto [contributor, section] = to_follow_.back();
      to_follow_.pop_back();
      follow(contributor, section);
    }
    // A group stays or goes as one, and a SHF_LINK_ORDER section goes with the one that it describes.
    for (std::uint32_t self = 0; self < objects_.size(); ++self) {
      const Object& object = objects_[self];
      std::set<std::string_view> groups;
      for (std::uint32_t index = 0; index < object.sections.size(); ++index) {
        if (object.reached[index] && !object.sections[index].group.empty()) {
          groups.insert(object.sections[index].group);
        }
      }
      for (std::uint32_t index = 0; index < object.sections.size(); ++index) {
        const Section& section = object.sections[index];
        if (section.allocated && (groups.contains(section.group) || object.reached[section.follows])) {
          mark(self, index);
        }
      }
    }
  }
}

bool Liveness::keeps(const LinkSymbol& symbol) {
  if (!link_.line.gc_sections || symbol.definer == kNobody || symbol.section == 0) return true;
  if (objects_.empty()) prepare();
  return objects_[symbol.definer].reached[symbol.section];
}

void Liveness::for_each_relocation(std::uint32_t contributor, const Visit& visit) {
  if (objects_.empty()) prepare();
  const Binary& binary = *link_.contributors[contributor].binary;
  const Object& object = objects_[contributor];
  std::vector<const LinkSymbol*> entries;
  entries.reserve(binary.symbols().size());
  for (const Symbol& symbol : binary.symbols()) entries.push_back(resolver_.entry_for(symbol));
  if (object.sections.empty()) {
    for (const LinkSymbol* entry : entries) visit({}, {}, entry);
  }
  for (std::size_t index = 0; index < object.sections.size(); ++index) {
    const Section& section = object.sections[index];
    if (!section.allocated || object.discarded[index] || !object.reached[index]) continue;
    binary.read_relocations(section, relocations_);
    for (const Relocation& relocation : relocations_) {
      visit(section, relocation,
            relocation.symbol == Relocation::kLocal ? nullptr : entries[relocation.symbol]);
    }
  }
}

}  // namespace linkcheck
