// The resolver's dealings with archives: which members are taken, and in which order.
#include "linkcheck/link/resolver.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;

bool may_take_member(const LinkSymbol& symbol) {
  if (!symbol.version.empty() || (symbol.assigned && symbol.used())) return false;
  return symbol.defined() ? symbol.definition == Definition::Common : symbol.wanted || symbol.forced;
}

}  // namespace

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
  for (std::size_t at_start = progress_; !scan_->this_pass.empty();) {
    const std::uint32_t position = scan_->this_pass.top();
    scan_->this_pass.pop();
    scan_->cursor = position;
    const LinkSymbol& symbol = *result_.symbols.find(archive.index()[position]);
    if (may_take_member(symbol) && wants(symbol, archive.member_at(position))) {
      take(input, archive.member_at(position));
    }
    if (!scan_->this_pass.empty()) continue;
    const bool stalled = std::exchange(at_start, progress_) == progress_;
    if (stalled && linker_.rescan == LinkerTraits::Rescan::OnNewStrongReference) break;
    std::swap(scan_->this_pass, scan_->next_pass);
    scan_->cursor = -1;
    ++scan_->pass;
  }
  scan_.reset();
  if (linker_.remembers_archives) remembered_archives_.push_back(input);
}

const ArchiveMember* Resolver::first_wanted(const Archive& archive) const {
  std::uint32_t first = NameTable::kNone;
  for (const LinkSymbol* symbol : open_) {
    if (symbol->defined() || !may_take_member(*symbol)) continue;
    first = std::min(first, archive.first_position(symbol->name, symbol->hash));
  }
  return first == NameTable::kNone ? nullptr : &archive.member_at(first);
}

bool Resolver::wants(const LinkSymbol& symbol, const ArchiveMember& member) const {
  if (symbol.definition != Definition::Common) return true;
  if (!result_.line.fortran_common.value_or(linker_.common_extracts) || !member.binary) return false;
  return std::any_of(member.binary->symbols().begin(), member.binary->symbols().end(),
                     [&](const Symbol& candidate) {
                       return candidate.name == symbol.name && candidate.state == SymbolState::Defined &&
                              !candidate.weak && !candidate.function;
                     });
}

void Resolver::enqueue(const LinkSymbol& symbol, bool was_defined) {
  if (!scan_ || !may_take_member(symbol)) return;
  const Archive& archive = *result_.inputs[scan_->input].file->archive;
  archive.for_each_position(symbol.name, symbol.hash, [&](std::uint32_t position) {
    if (was_defined && linker_.strikes_out_index_entries) {
      const auto known = scan_->defined_at.find(&symbol);
      const std::int64_t last_visit =
          scan_->time_of(position) - (position > scan_->cursor ? Scan::kOnePass : 0);
      if (last_visit > (known == scan_->defined_at.end() ? -1 : known->second)) return;
    }
    if (position > scan_->cursor) {
      scan_->this_pass.push(position);
    } else if (!linker_.remembers_archives) {
      scan_->next_pass.push(position);
    }
  });
}

void Resolver::look_in_archives(LinkSymbol& symbol) {
  if (symbol.defined() || !symbol.version.empty()) return;
  if (reading_.library != kNobody && linker_.binds_while_reading_library &&
      bind_to_library(symbol, Lookup(symbol.name), reading_.library)) {
    return;
  }
  // lld offers the first member that it has seen so far with this symbol, even from the archive it is
  // reading.
  const auto take_from = [&](std::size_t input, std::int64_t last_position) {
    const Archive& archive = *result_.inputs[input].file->archive;
    const std::uint32_t first = archive.first_position(symbol.name, symbol.hash);
    if (first == NameTable::kNone || first > last_position) return false;
    take(input, archive.member_at(first));
    return true;
  };
  const auto forgotten = forgotten_archives_.find(&symbol);
  std::size_t next = forgotten == forgotten_archives_.end() ? 0 : forgotten->second;
  for (; next < remembered_archives_.size(); ++next) {
    if (take_from(remembered_archives_[next], UINT32_MAX)) return;
  }
  const bool in_scan = scan_ && linker_.remembers_archives && next == remembered_archives_.size();
  if (in_scan && take_from(scan_->input, scan_->cursor)) return;
  enqueue(symbol);
}

/// On a later round of a group it is too late for gold to search on, and it leaves the member out.
bool Resolver::is_passed_over(const LinkInput& archive, const Binary& member) const {
  return linker_.judges_archive_by_need && archive.item.kind == LinkItem::Kind::Library && !archive.read &&
         member.target && result_.target && member.target != result_.target && can_skip_(member.target);
}

void Resolver::take(std::size_t input, const ArchiveMember& member) {
  if (!taken_.emplace(input, &member).second) return;
  const LinkInput& in = result_.inputs[input];
  if (!member.binary) {
    const std::string detail = member.name.empty()
                                   ? member.problem
                                   : sformat("its member {} is unusable: {}", member.name, member.problem);
    result_.problems.push_back({InputProblem::Kind::Damaged, in.item, in.position, in.path, detail});
  } else if (is_passed_over(in, *member.binary)) {
    return;
  } else if (is_usable(input, *member.binary, member.name)) {
    read_object(input, &member, *member.binary);
  }
}

}  // namespace linkcheck
