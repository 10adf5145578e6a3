// Resolves symbols as a linker does, in three passes over one symbol table.
//
// 1. The constructor enters what the options ask for, such as the entry point and each -u.
// 2. read() takes the inputs in the order of the line. An object gives its definitions and then its
//    references. A reference that nothing defines yet stays open, and a later shared library may bind it or
//    a later archive may supply a member for it. The caller repeats a group while progress() grows.
// 3. finish() applies the options that take effect only once all input has been read.
//
// GNU ld, gold and lld differ in details of each pass. Every difference has a field in LinkerTraits, and the
// code never asks which linker it imitates. Whether the link succeeds is decided afterwards, in verdict.cpp.
#include "linkcheck/link/resolver.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;
using Rescan = LinkerTraits::Rescan;

Definition rank_of(const Symbol& symbol) {
  if (symbol.state == SymbolState::Common) return Definition::Common;
  return symbol.weak ? Definition::Weak : Definition::Strong;
}

/// name@@V answers to the plain name; name@V does not.
std::string_view version_key(const Symbol& symbol) {
  return symbol.state == SymbolState::Undefined || symbol.old_version ? symbol.version : std::string_view();
}

}  // namespace

Resolver::Resolver(LinkResult& result, const Linker& linker)
    : result_(result), linker_(result.linker), can_skip_(linker.can_skip) {
  for (const std::string& name : result.line.forced_symbols) force(name);
  if (!linker_.wraps_resolved_symbols) {
    for (const std::string& name : result.line.wrapped_symbols) add_wrapper(name);
  }
  if (linker_.applies_options_last) return;
  force_required_symbols();
  if (linker_.assigns_last) {
    announce_assignments();
  } else {
    assign_symbols();
  }
}

void Resolver::read(std::size_t input) {
  const LinkInput& in = result_.inputs[input];
  if (in.file->archive) {
    read_archive(input);
  } else if (in.read || !in.file->binary) {
    return;
  } else if (in.file->binary->kind == BinaryKind::Object) {
    if (is_usable(input, *in.file->binary, in.path)) read_object(input, nullptr, *in.file->binary);
    result_.inputs[input].read = true;
  } else {
    offer_library(input);
  }
}

void Resolver::finish() {
  if (linker_.applies_options_last) force_required_symbols();
  assign_symbols();
  if (!linker_.wraps_resolved_symbols) return;
  for (const std::string& name : result_.line.wrapped_symbols) wrap_resolved(name);
}

std::uint32_t Resolver::add_contributor(std::size_t input, const ArchiveMember* member,
                                        const Binary& binary) {
  result_.inputs[input].read = true;
  result_.contributors.push_back({input, member, &binary});
  return static_cast<std::uint32_t>(result_.contributors.size() - 1);
}

bool Resolver::is_usable(std::size_t input, const Binary& object, const std::string& name) {
  const LinkInput& in = result_.inputs[input];
  const auto has_plugin = [&](std::string_view part) {
    return find_first(result_.line.plugins,
                      [&](const std::string& plugin) { return plugin.contains(part); }) != nullptr;
  };
  const bool readable = object.lto == Binary::Lto::None ||
                        (object.lto == Binary::Lto::Gcc
                             ? linker_.reads_gcc_lto && has_plugin("lto_plugin")
                             : linker_.reads_llvm_lto || has_plugin("LLVMgold") || has_plugin("icx-lto"));
  if (!result_.target) result_.target = object.target;
  if (readable && (object.target == result_.target || !object.target)) return true;
  const bool reported = !result_.problems.empty() && result_.problems.back().path == in.path;
  if (!reported) {
    result_.problems.push_back(
        {.kind = readable ? InputProblem::Kind::Incompatible : InputProblem::Kind::ForeignLto,
         .item = in.item,
         .position = in.position,
         .path = in.path,
         .detail = name,
         .target = object.target});
  }
  return false;
}

/// Those of a COMDAT group that an earlier object has brought; empty if there can be none.
std::vector<bool> Resolver::discarded_sections(const Binary& object, std::uint32_t self) {
  std::vector<bool> discarded;
  if (find_first(object.symbols(), [](const Symbol& symbol) { return symbol.mergeable; }) == nullptr) {
    return discarded;
  }
  for (const Section& section : object.sections()) {
    discarded.push_back(!section.group.empty() &&
                        group_owners_.try_emplace(section.group, self).first->second != self);
  }
  return discarded;
}

void Resolver::read_object(std::size_t input, const ArchiveMember* member, const Binary& object) {
  const std::uint32_t self = add_contributor(input, member, object);
  const std::vector<bool> discarded = discarded_sections(object, self);
  // Definitions first: under lld a reference takes an archive member at once.
  for (const Symbol& symbol : object.symbols()) {
    if (symbol.state == SymbolState::Undefined) continue;
    if (!discarded.empty() && discarded[symbol.section]) {
      refer(symbol, self);
    } else {
      define(symbol, self);
    }
  }
  for (const Symbol& symbol : object.symbols()) {
    if (symbol.state == SymbolState::Undefined) {
      refer(linker_.wraps_resolved_symbols ? symbol : wrapped(symbol), self);
    }
  }
}

void Resolver::forget_resolved() {
  std::erase_if(open_, [&](const LinkSymbol* symbol) {
    return symbol->defined() && symbol->definition != Definition::Common && !may_rebind(*symbol);
  });
}

void Resolver::define(const Symbol& symbol, std::uint32_t definer) {
  const auto [entry, is_new] = result_.symbols.intern(symbol.name, version_key(symbol));
  const Definition rank = rank_of(symbol);
  if (rank == Definition::Strong && entry->definition == Definition::Strong &&
      !(symbol.mergeable && entry->mergeable) && !(symbol.absolute && entry->absolute) &&
      !result_.line.allow_duplicates) {
    result_.duplicates.push_back({std::string(symbol.name), entry->definer, definer});
  }
  if (linker_.marks_exports_as_read && result_.line.gc_sections && rank > entry->definition &&
      entry->defined_in_output() && is_exported(*entry)) {
    replaced_exports_.emplace_back(entry->definer, entry->section);
  }
  entry->hidden = entry->hidden || symbol.hidden;
  entry->preemptible = entry->preemptible && symbol.preemptible;
  if (rank == Definition::Common && linker_.library_replaces_common) {
    entry->strong_in_object = entry->wanted = entry->once_common = true;
    if (!entry->used_by_object()) entry->first_object_user = definer;
    if (is_new && !bind_to_first_library(*entry)) ++progress_;
    if (entry->definition == Definition::Shared && !entry->yields_to_common && !entry->hidden) return;
  }
  entry->weakly_defined = entry->weakly_defined || rank == Definition::Weak;
  // An assignment gives way for now, and is made again at the end.
  if (rank <= entry->definition && entry->definition != Definition::ByLinker) return;
  const bool was_defined = entry->defined();
  entry->definition = rank;
  entry->definer = definer;
  entry->section = symbol.section;
  entry->absolute = symbol.absolute;
  entry->function = symbol.function;
  entry->mergeable = symbol.mergeable;
  if (scan_ && rank == Definition::Weak && !was_defined) {
    scan_->defined_at[entry] = scan_->time_of(scan_->cursor);
  }
  if (rank != Definition::Common) return;
  if (is_new || was_defined) open_.push_back(entry);
  enqueue(*entry, was_defined);
}

LinkSymbol& Resolver::intern_reference(std::string_view name, std::string_view version) {
  const auto [entry, is_new] = result_.symbols.intern(name, version);
  if (is_new && (!bind_to_first_library(*entry) || linker_.rebinds_from_unneeded_library))
    open_.push_back(entry);
  return *entry;
}

const LinkSymbol* Resolver::entry_for(const Symbol& symbol) const {
  // Working on resolved symbols, lld also wraps the uses in the object that defines one.
  const Symbol used =
      symbol.state == SymbolState::Undefined || linker_.wraps_resolved_symbols ? wrapped(symbol) : symbol;
  return result_.symbols.find(used.name, version_key(used));
}

const LinkSymbol* Resolver::entry_for_import(const Symbol& symbol) const {
  return linker_.wraps_resolved_symbols ? result_.symbols.find(symbol.name, symbol.version)
                                        : entry_for(symbol);
}

void Resolver::refer(const Symbol& symbol, std::uint32_t user) {
  LinkSymbol& entry = intern_reference(symbol.name, version_key(symbol));
  const bool from_object = result_.contributors[user].binary->kind == BinaryKind::Object;
  if (!from_object && entry.hidden && linker_.ignores_library_use_of_hidden) return;
  const bool first_use = !entry.used();
  const bool first_in_object = from_object && !entry.used_by_object();
  const bool was_wanted = entry.wanted && !entry.defined();
  if (from_object) {
    note_object_reference(entry, symbol, user);
  } else {
    if (entry.first_library_user == kNobody || (!symbol.weak && !entry.strong_in_library)) {
      entry.first_library_user = user;
    }
    entry.strong_in_library = entry.strong_in_library || !symbol.weak;
  }

  if (linker_.first_object_weakens && first_in_object && !entry.forced) entry.wanted = false;
  if (from_object || first_use || linker_.libraries_strengthen) entry.wanted = entry.wanted || !symbol.weak;
  if (from_object && !symbol.weak && linker_.keeps_library_on_binding) keep_library_of(entry);
  if (entry.defined()) return;
  if (linker_.keeps_library_that_asked && from_object && entry.wanted && !entry.strong_in_object) {
    keep_library(entry.first_library_user);
  }
  if (linker_.rescan == Rescan::OnNewStrongReference ? entry.wanted && !was_wanted : first_in_object) {
    ++progress_;
  }
  if (!symbol.weak && (!was_wanted || linker_.remembers_archives)) look_in_archives(entry);
}

void Resolver::note_object_reference(LinkSymbol& entry, const Symbol& symbol, std::uint32_t user) {
  const bool used_since_bound =
      (entry.used_by_object() && entry.first_object_user > entry.definer) ||
      (entry.first_library_user != kNobody && entry.first_library_user > entry.definer);
  if (!entry.used_by_object() || (!symbol.weak && !entry.strong_in_object)) entry.first_object_user = user;
  entry.strong_in_object = entry.strong_in_object || !symbol.weak;
  entry.preemptible = entry.preemptible && symbol.preemptible;
  entry.hidden = entry.hidden || symbol.hidden;
  if (entry.hidden && entry.definition == Definition::Shared && !linker_.binds_hidden_to_library) {
    entry.definition = Definition::None;
    entry.definer = kNobody;
    entry.wanted = linker_.unbound_hidden_stays_wanted && (entry.wanted || used_since_bound);
    open_.push_back(&entry);
    forgotten_archives_[&entry] = remembered_archives_.size() + (scan_ ? 1 : 0);
  }
}

}  // namespace linkcheck
