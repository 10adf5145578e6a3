// Symbol resolution: which archive members a link takes, which libraries it keeps, and what defines what.
#pragma once

#include <functional>
#include <queue>
#include <set>
#include <unordered_map>
#include <vector>

#include "linkcheck/link/link_result.h"

namespace linkcheck {

class Resolver {
 public:
  /// Takes in what the command line itself asks for and defines.
  explicit Resolver(LinkResult& result);

  /// Takes an input's symbols, as the linker does on reaching it. Inside a group it may be called again.
  void read(std::size_t input);
  /// Takes the symbols of a library that was found as another library's dependency.
  void read_dependency(std::size_t input);
  void force(std::string_view name);
  /// Settles which --as-needed libraries stay, for the linkers that decide at the end.
  void keep_library_of(const LinkSymbol& symbol);

  /// Grows whenever something is taken; a group is read again until it stops growing.
  std::size_t progress() const { return result_.contributors.size(); }
  /// The table's entry for one of a contributor's symbols, after --wrap.
  const LinkSymbol* entry_for(const Symbol& symbol) const;

 private:
  /// A walk through an archive's index. Linkers read the whole index again and again until nothing is
  /// taken; visiting only the positions that are wanted, in the same order, takes the same members.
  struct Scan {
    using Queue = std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>>;
    std::size_t input = 0;
    std::int64_t cursor = -1;
    Queue this_pass;
    Queue next_pass;
  };

  std::uint32_t add_contributor(std::size_t input, const ArchiveMember* member, const Binary& binary);
  bool is_usable(std::size_t input, const Binary& object, const std::string& name);
  void read_object(std::size_t input, const ArchiveMember* member, const Binary& object);
  void read_library(std::size_t input);
  bool is_needed_now(const LinkInput& library);
  void read_archive(std::size_t input);
  void take(std::size_t input, const ArchiveMember& member);
  bool wants(const LinkSymbol& symbol, const ArchiveMember& member) const;

  void define(const Symbol& symbol, std::uint32_t definer);
  void refer(const Symbol& symbol, std::uint32_t user);
  LinkSymbol& intern_reference(std::string_view name, std::string_view version);
  bool bind_to_library(LinkSymbol& symbol, const Lookup& lookup, std::uint32_t library);
  void look_in_archives(LinkSymbol& symbol);
  void enqueue(const LinkSymbol& symbol);
  std::string_view wrapped_name(std::string_view name) const;
  void forget_resolved();

  LinkResult& result_;
  const LinkerTraits& linker_;
  std::vector<LinkSymbol*> open_;  ///< Undefined or common, and perhaps since resolved.
  std::vector<std::uint32_t> libraries_;
  std::set<std::string> listed_as_dependency_;
  std::vector<std::size_t> remembered_archives_;
  std::set<std::pair<std::size_t, const ArchiveMember*>> taken_;
  std::unordered_map<std::string_view, std::string_view> wrapped_;
  std::optional<Scan> scan_;
};

}  // namespace linkcheck
