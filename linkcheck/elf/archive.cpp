#include "linkcheck/elf/archive.h"

namespace linkcheck {
namespace {

class DescribedArchive : public Archive {
 public:
  explicit DescribedArchive(std::vector<ArchiveMember> members) : members_(std::move(members)) {
    owners_ = index_members();
  }

  const ArchiveMember& member_at(std::uint32_t index_position) const override {
    return *owners_[index_position];
  }
  const ArchiveMember* first_member() const final { return members_.empty() ? nullptr : members_.data(); }

  std::vector<const ArchiveMember*> members() const final {
    std::vector<const ArchiveMember*> all;
    all.reserve(members_.size());
    for (const ArchiveMember& member : members_) all.push_back(&member);
    return all;
  }

 private:
  std::vector<ArchiveMember> members_;
  std::vector<const ArchiveMember*> owners_;
};

}  // namespace

std::shared_ptr<Archive> Archive::described(std::vector<ArchiveMember> members) {
  return std::make_shared<DescribedArchive>(std::move(members));
}

const ArchiveMember* Archive::member_defining(std::string_view name) const {
  const std::uint32_t position = first_position(name, NameTable::hash(name));
  return position == NameTable::kNone ? nullptr : &member_at(position);
}

void Archive::set_index(std::vector<std::string_view> names) {
  index_ = std::move(names);
  table_ = NameTable(index_.size());
  for (std::uint32_t position = 0; position < index_.size(); ++position) {
    std::string_view& name = index_[position];
    name = name.substr(0, name.find("@@"));  // A default version also answers to the plain name.
    table_.insert(NameTable::hash(name), position);
  }
}

std::vector<const ArchiveMember*> Archive::index_members() {
  std::vector<std::string_view> names;
  std::vector<const ArchiveMember*> owners;
  for (const ArchiveMember* member : members()) {
    if (!member->binary) continue;
    for (const Symbol& symbol : member->binary->symbols()) {
      if (symbol.state == SymbolState::Undefined) continue;
      names.push_back(symbol.name);
      owners.push_back(member);
    }
  }
  set_index(std::move(names));
  return owners;
}

}  // namespace linkcheck
