#include "linkcheck/link/resolver.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;
using Kind = LinkerTraits::Kind;

Definition rank_of(const Symbol& symbol) {
  if (symbol.state == SymbolState::Common) return Definition::Common;
  return symbol.weak ? Definition::Weak : Definition::Strong;
}

/// name@@V answers to the plain name; name@V does not.
std::string_view version_key(const Symbol& symbol) {
  return symbol.state == SymbolState::Undefined || symbol.old_version ? symbol.version : std::string_view();
}

}  // namespace

Resolver::Resolver(LinkResult& result) : result_(result), linker_(result.linker) {
  SymbolTable& table = result.symbols;
  const LinkerLine& line = result.line;
  for (const std::string& name : line.wrapped_symbols) {
    const std::string_view real = table.keep(name);
    wrapped_[real] = table.keep("__wrap_" + name);
    wrapped_[table.keep("__real_" + name)] = real;
  }
  for (const std::string& name : line.defined_symbols)
    table.intern(table.keep(name)).first->definition = Definition::ByLinker;
  for (const Strings* names : {&line.forced_symbols, &line.required_symbols}) {
    for (const std::string& name : *names) force(name);
  }
  if (line.output == LinkerLine::Output::Program || line.output == LinkerLine::Output::PieProgram)
    force(line.entry);
}

void Resolver::force(std::string_view name) {
  LinkSymbol& symbol = intern_reference(result_.symbols.keep(std::string(name)), {});
  symbol.wanted = true;
  look_in_archives(symbol);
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
  } else if (!linker_.drops_libraries_at_once || !in.item.state.as_needed || is_needed_now(in)) {
    result_.inputs[input].needed = linker_.drops_libraries_at_once || !in.item.state.as_needed;
    read_library(input);
  }
}

void Resolver::read_dependency(std::size_t input) { read_library(input); }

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
                      [&](const std::string& plugin) { return has_text(plugin, part); }) != nullptr;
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

void Resolver::read_object(std::size_t input, const ArchiveMember* member, const Binary& object) {
  const std::uint32_t self = add_contributor(input, member, object);
  // Definitions first: under lld a reference takes an archive member at once.
  for (const Symbol& symbol : object.symbols()) {
    if (symbol.state != SymbolState::Undefined) define(symbol, self);
  }
  for (const Symbol& symbol : object.symbols()) {
    if (symbol.state == SymbolState::Undefined) refer(symbol, self);
  }
}

void Resolver::forget_resolved() {
  std::erase_if(open_, [](const LinkSymbol* symbol) {
    return symbol->defined() && symbol->definition != Definition::Common;
  });
}

bool Resolver::is_needed_now(const LinkInput& library) {
  if (!library.file->binary->has_section_headers) return false;
  // A library that another one lists will be loaded anyway, so only objects can make it needed.
  const bool listed = listed_as_dependency_.contains(library.needed_name());
  forget_resolved();
  return std::any_of(open_.begin(), open_.end(), [&](const LinkSymbol* symbol) {
    const bool asked_for = symbol->strong_in_object || symbol->definition == Definition::Common ||
                           (symbol->strong_in_library && !listed);
    if (!asked_for || symbol->hidden) return false;
    const std::optional<Symbol> found =
        library.file->binary->find_export(Lookup(symbol->name, symbol->version));
    return found && (!symbol->defined() || (!found->weak && !found->function));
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
  libraries_.push_back(self);
  if (!library.has_section_headers) return;
  forget_resolved();
  for (LinkSymbol* symbol : open_) bind_to_library(*symbol, Lookup(symbol->name, symbol->version), self);
  for (const Symbol& symbol : library.symbols()) refer(symbol, self);
}

bool Resolver::bind_to_library(LinkSymbol& symbol, const Lookup& lookup, std::uint32_t library) {
  const Binary& binary = *result_.contributors[library].binary;
  const std::optional<Symbol> found =
      binary.has_section_headers && !symbol.hidden ? binary.find_export(lookup) : std::nullopt;
  if (!found) return false;
  // Only GNU ld lets a library's variable replace a common symbol.
  if (symbol.defined() && (linker_.kind != Kind::Bfd || found->weak || found->function)) return false;
  symbol.definition = Definition::Shared;
  symbol.definer = library;
  symbol.function = found->function;
  if (linker_.kind == Kind::Gold) keep_library_of(symbol);
  return true;
}

void Resolver::keep_library_of(const LinkSymbol& symbol) {
  if (symbol.definition != Definition::Shared || !symbol.strong_in_object) return;
  result_.inputs[result_.contributors[symbol.definer].input].needed = true;
}

void Resolver::read_archive(std::size_t input) {
  const LinkInput& in = result_.inputs[input];
  if (in.item.state.whole_archive) {
    for (const ArchiveMember* member : in.file->archive->members()) take(input, *member);
    return;
  }
  if (contains(remembered_archives_, input)) return;
  const Archive& archive = *in.file->archive;
  scan_.emplace(Scan{.input = input});
  forget_resolved();
  for (const LinkSymbol* symbol : open_) enqueue(*symbol);
  while (!scan_->this_pass.empty()) {
    const std::uint32_t position = scan_->this_pass.top();
    scan_->this_pass.pop();
    scan_->cursor = position;
    const LinkSymbol& symbol = *result_.symbols.find(archive.index()[position]);
    if (symbol.definition <= Definition::Common && wants(symbol, archive.member_at(position)))
      take(input, archive.member_at(position));
    if (scan_->this_pass.empty()) std::swap(scan_->this_pass, scan_->next_pass);
  }
  scan_.reset();
  if (linker_.remembers_archives) remembered_archives_.push_back(input);
}

bool Resolver::wants(const LinkSymbol& symbol, const ArchiveMember& member) const {
  if (symbol.definition != Definition::Common) return !symbol.defined() && symbol.wanted;
  if (!result_.line.fortran_common.value_or(linker_.common_extracts) || !member.binary) return false;
  return std::any_of(member.binary->symbols().begin(), member.binary->symbols().end(),
                     [&](const Symbol& candidate) {
                       return candidate.name == symbol.name && candidate.state == SymbolState::Defined &&
                              !candidate.weak && !candidate.function;
                     });
}

void Resolver::enqueue(const LinkSymbol& symbol) {
  if (!scan_ || !symbol.version.empty() || (!symbol.wanted && symbol.definition != Definition::Common))
    return;
  result_.inputs[scan_->input].file->archive->for_each_position(symbol.name, symbol.hash,
                                                                [&](std::uint32_t position) {
                                                                  if (position > scan_->cursor) {
                                                                    scan_->this_pass.push(position);
                                                                  } else if (!linker_.remembers_archives) {
                                                                    scan_->next_pass.push(position);
                                                                  }
                                                                });
}

void Resolver::look_in_archives(LinkSymbol& symbol) {
  if (symbol.defined() || !symbol.version.empty()) return;
  // lld offers the first member that it has seen so far with this symbol, even from the archive it is
  // reading.
  const auto take_from = [&](std::size_t input, std::int64_t last_position) {
    const Archive& archive = *result_.inputs[input].file->archive;
    std::int64_t first = INT64_MAX;
    archive.for_each_position(symbol.name, symbol.hash, [&](std::uint32_t position) {
      first = std::min<std::int64_t>(first, position);
    });
    if (first > last_position) return false;
    take(input, archive.member_at(static_cast<std::uint32_t>(first)));
    return true;
  };
  for (const std::size_t input : remembered_archives_) {
    if (take_from(input, UINT32_MAX)) return;
  }
  if (scan_ && linker_.remembers_archives && take_from(scan_->input, scan_->cursor)) return;
  enqueue(symbol);
}

void Resolver::take(std::size_t input, const ArchiveMember& member) {
  if (!taken_.emplace(input, &member).second) return;
  const LinkInput& in = result_.inputs[input];
  if (!member.binary) {
    const std::string detail = member.name.empty()
                                   ? member.problem
                                   : sformat("its member {} is unusable: {}", member.name, member.problem);
    result_.problems.push_back({InputProblem::Kind::Damaged, in.item, in.position, in.path, detail});
  } else if (is_usable(input, *member.binary, member.name)) {
    read_object(input, &member, *member.binary);
  }
}

void Resolver::define(const Symbol& symbol, std::uint32_t definer) {
  const auto [entry, is_new] = result_.symbols.intern(symbol.name, version_key(symbol));
  entry->hidden = entry->hidden || symbol.hidden;
  entry->preemptible = entry->preemptible && symbol.preemptible;
  const Definition rank = rank_of(symbol);
  if (rank == Definition::Strong && entry->definition == Definition::Strong &&
      !(symbol.mergeable && entry->mergeable) && !(symbol.absolute && entry->absolute) &&
      !result_.line.allow_duplicates) {
    result_.duplicates.push_back({std::string(symbol.name), entry->definer, definer});
  }
  if (rank == Definition::Common && linker_.kind == Kind::Bfd) {
    entry->strong_in_object = true;
    if (is_new) {
      const Lookup lookup(symbol.name);
      std::ignore = std::any_of(libraries_.begin(), libraries_.end(), [&](std::uint32_t library) {
        return bind_to_library(*entry, lookup, library);
      });
    }
    if (entry->definition == Definition::Shared && !entry->function) return;
  }
  if (rank <= entry->definition) return;
  const bool was_open = !is_new && !entry->defined();
  entry->definition = rank;
  entry->definer = definer;
  entry->section = symbol.section;
  entry->absolute = symbol.absolute;
  entry->function = symbol.function;
  entry->mergeable = symbol.mergeable;
  if (rank != Definition::Common) return;
  if (!was_open) open_.push_back(entry);
  enqueue(*entry);
}

LinkSymbol& Resolver::intern_reference(std::string_view name, std::string_view version) {
  const auto [entry, is_new] = result_.symbols.intern(name, version);
  if (!is_new) return *entry;
  if (!libraries_.empty()) {
    const Lookup lookup(name, version);
    for (const std::uint32_t library : libraries_) {
      if (bind_to_library(*entry, lookup, library)) return *entry;
    }
  }
  open_.push_back(entry);
  return *entry;
}

std::string_view Resolver::wrapped_name(std::string_view name) const {
  if (wrapped_.empty()) return name;
  const auto found = wrapped_.find(name);
  return found == wrapped_.end() ? name : found->second;
}

const LinkSymbol* Resolver::entry_for(const Symbol& symbol) const {
  return result_.symbols.find(
      symbol.state == SymbolState::Undefined ? wrapped_name(symbol.name) : symbol.name, version_key(symbol));
}

void Resolver::refer(const Symbol& symbol, std::uint32_t user) {
  const bool from_object = result_.contributors[user].binary->kind == BinaryKind::Object;
  LinkSymbol& entry = intern_reference(from_object ? wrapped_name(symbol.name) : symbol.name, symbol.version);
  const bool first_use = entry.first_object_user == kNobody && entry.first_library_user == kNobody;
  const bool first_in_object = from_object && entry.first_object_user == kNobody;
  const bool was_wanted = entry.wanted;
  if (from_object) {
    if (first_in_object || (!symbol.weak && !entry.strong_in_object)) entry.first_object_user = user;
    entry.strong_in_object = entry.strong_in_object || !symbol.weak;
    entry.preemptible = entry.preemptible && symbol.preemptible;
    entry.hidden = entry.hidden || symbol.hidden;
    if (entry.hidden && entry.definition == Definition::Shared) {
      entry.definition = Definition::None;
      entry.definer = kNobody;
      open_.push_back(&entry);
    }
    if (linker_.kind == Kind::Gold) keep_library_of(entry);
  } else {
    if (entry.first_library_user == kNobody || (!symbol.weak && !entry.strong_in_library))
      entry.first_library_user = user;
    entry.strong_in_library = entry.strong_in_library || !symbol.weak;
  }

  // For GNU ld any strong reference counts. For the others a library's counts only if it comes first, and
  // lld lets the first object overrule it.
  if (linker_.kind == Kind::Lld && first_in_object) entry.wanted = false;
  if (from_object || first_use || linker_.kind == Kind::Bfd) entry.wanted = entry.wanted || !symbol.weak;
  if (!symbol.weak && (!was_wanted || linker_.remembers_archives)) look_in_archives(entry);
}

}  // namespace linkcheck
