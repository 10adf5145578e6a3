// A static library: its symbol index, and members that are read only when asked for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/elf/binary.h"
#include "linkcheck/support/name_table.h"

namespace linkcheck {

struct ArchiveMember {
  std::string name;
  std::shared_ptr<const Binary> binary;  ///< Null if it is not an object that can be read.
  std::string problem;
};

class Archive {
 public:
  virtual ~Archive() = default;
  /// An archive that is yet to be built.
  static std::shared_ptr<Archive> described(std::vector<ArchiveMember> members);

  /// Without an index of its own, index() is worked out from the members, as lld does.
  bool has_index = true;

  /// The symbols that members define, in the order in which linkers scan them.
  const std::vector<std::string_view>& index() const { return index_; }

  /// Calls `visit` with each position of `name` in the index, in order.
  template <typename Visit>
  void for_each_position(std::string_view name, std::uint32_t hash, Visit visit) const {
    table_.find(hash, [&](std::uint32_t position) {
      if (index_[position] == name) visit(position);
      return false;
    });
  }
  /// NameTable::kNone if the name is not in the index.
  std::uint32_t first_position(std::string_view name, std::uint32_t hash) const {
    return table_.find(hash, [&](std::uint32_t position) { return index_[position] == name; });
  }
  /// The first member that defines `name`, or null.
  const ArchiveMember* member_defining(std::string_view name) const;

  /// Each member has one address for as long as the archive lives.
  virtual const ArchiveMember& member_at(std::uint32_t index_position) const = 0;
  virtual const ArchiveMember* first_member() const = 0;
  virtual std::vector<const ArchiveMember*> members() const = 0;

 protected:
  void set_index(std::vector<std::string_view> names);
  /// Indexes the members' definitions, and returns the member for each position.
  std::vector<const ArchiveMember*> index_members();

 private:
  std::vector<std::string_view> index_;
  NameTable table_{0};
};

}  // namespace linkcheck
