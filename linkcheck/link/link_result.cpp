#include "linkcheck/link/link_result.h"

#include "linkcheck/support/path.h"

namespace linkcheck {

std::string LinkInput::needed_name() const {
  const std::string& soname = file->binary->dynamic.soname;
  if (!soname.empty()) return soname;
  if (!recorded_name.empty()) return recorded_name;
  return item.kind == LinkItem::Kind::Library ? base_name(path) : path;
}

std::string LinkResult::name_of(std::uint32_t contributor) const {
  if (contributor == kNobody) return "the command line";
  const ArchiveMember* member = contributors[contributor].member;
  const std::string name = base_name(input_of(contributor).path);
  return member == nullptr ? name : sformat("{}({})", name, member->name);
}

const LinkInput* LinkResult::provider_of(std::string_view symbol) const {
  const LinkSymbol* found = symbols.find(symbol);
  return found != nullptr && found->definer != kNobody ? &input_of(found->definer) : nullptr;
}

}  // namespace linkcheck
