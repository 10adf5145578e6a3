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
  /// A section of one contributor.
  using SectionId = std::pair<std::uint32_t, std::uint32_t>;

  /// Takes in what the command line itself asks for and defines.
  Resolver(LinkResult& result, const Linker& linker);

  /// Takes an input's symbols, as the linker does on reaching it. Inside a group it may be called again.
  void read(std::size_t input);
  /// Takes the symbols of a library that was found as another library's dependency.
  void read_library(std::size_t input);
  void force(std::string_view name);
  /// Called once, after the last input.
  void finish();
  /// Makes the library that defines the symbol needed, if an object's reference to it is strong.
  void keep_library_of(const LinkSymbol& symbol);

  /// Grows with each event for which this linker goes round a group again.
  std::size_t progress() const { return progress_; }
  /// The member that reading the archive now would take first; null if none.
  const ArchiveMember* first_wanted(const Archive& archive) const;
  /// The table's entry that an object's relocations against this symbol reach, after --wrap.
  const LinkSymbol* entry_for(const Symbol& symbol) const;
  /// The table's entry for a library's reference.
  const LinkSymbol* entry_for_import(const Symbol& symbol) const;
  /// The name that --defsym refers to, after --wrap.
  std::string_view aliased_name(std::string_view target) const;
  bool is_defined_by_a_library(const LinkSymbol& symbol) const;
  /// Whether --gc-sections keeps the symbol's definition for libraries to use.
  bool is_exported(const LinkSymbol& symbol) const;
  /// What --gc-sections keeps under LinkerTraits::marks_exports_as_read.
  const std::vector<SectionId>& replaced_exports() const { return replaced_exports_; }

 private:
  /// A walk through an archive's index. Linkers read the whole index again and again until nothing is
  /// taken; visiting only the positions that are wanted, in the same order, takes the same members.
  struct Scan {
    using Queue = std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>>;
    std::size_t input = 0;
    std::int64_t cursor = -1;
    std::int64_t pass = 0;
    Queue this_pass;
    Queue next_pass;
    std::unordered_map<const LinkSymbol*, std::int64_t> defined_at;  ///< For weak definitions.

    static constexpr std::int64_t kOnePass = std::int64_t{1} << 32;
    std::int64_t time_of(std::int64_t position) const { return pass * kOnePass + position; }
  };

  /// A library that is being read, and how far.
  struct Reading {
    std::uint32_t library = kNobody;
    std::uint32_t place = 0;
  };

  // Objects and symbols, in resolver.cpp.
  std::uint32_t add_contributor(std::size_t input, const ArchiveMember* member, const Binary& binary);
  bool is_usable(std::size_t input, const Binary& object, const std::string& name);
  void read_object(std::size_t input, const ArchiveMember* member, const Binary& object);
  std::vector<bool> discarded_sections(const Binary& object, std::uint32_t self);
  void define(const Symbol& symbol, std::uint32_t definer);
  void refer(const Symbol& symbol, std::uint32_t user);
  void note_object_reference(LinkSymbol& entry, const Symbol& symbol, std::uint32_t user);
  LinkSymbol& intern_reference(std::string_view name, std::string_view version);
  void forget_resolved();

  // Options, in resolver_options.cpp.
  Symbol wrapped(Symbol symbol) const;
  void force_required_symbols();
  void announce_assignments();
  void assign_symbols();
  void add_wrapper(const std::string& name);
  void wrap_resolved(const std::string& name);

  // Shared libraries, in resolver_libraries.cpp.
  void offer_library(std::size_t input);
  bool is_needed_now(const LinkInput& library);
  bool bind_to_library(LinkSymbol& symbol, const Lookup& lookup, std::uint32_t library);
  bool bind_to_first_library(LinkSymbol& symbol);
  bool wraps_onto_itself(const Binary& library) const;
  void keep_library(std::uint32_t library) {
    result_.inputs[result_.contributors[library].input].needed = true;
  }
  bool may_rebind(const LinkSymbol& symbol) const;

  // Archives, in resolver_archives.cpp.
  void read_archive(std::size_t input);
  bool is_passed_over(const LinkInput& archive, const Binary& member) const;
  void take(std::size_t input, const ArchiveMember& member);
  bool wants(const LinkSymbol& symbol, const ArchiveMember& member) const;
  void look_in_archives(LinkSymbol& symbol);
  void enqueue(const LinkSymbol& symbol, bool was_defined = false);

  LinkResult& result_;
  const LinkerTraits& linker_;
  std::function<bool(Target)> can_skip_;
  std::vector<LinkSymbol*> open_;  ///< Those that a later input may yet define, and some since resolved.
  std::size_t progress_ = 0;
  std::unordered_map<std::string_view, std::uint32_t> group_owners_;
  std::unordered_map<std::string_view, std::string_view> wrapped_;
  std::vector<SectionId> replaced_exports_;
  std::vector<std::uint32_t> libraries_;
  std::set<std::string> listed_as_dependency_;
  Reading reading_;
  std::vector<std::size_t> remembered_archives_;
  /// For a symbol that has lost a library's definition, how many of those it has forgotten.
  std::unordered_map<const LinkSymbol*, std::size_t> forgotten_archives_;
  std::set<std::pair<std::size_t, const ArchiveMember*>> taken_;
  std::optional<Scan> scan_;
};

}  // namespace linkcheck
