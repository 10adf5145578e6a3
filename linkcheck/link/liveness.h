// Which sections of the objects reach the output. A symbol is missed only if one of those refers to it.
#pragma once

#include <functional>
#include <vector>

#include "linkcheck/link/resolver.h"

namespace linkcheck {

class Liveness {
 public:
  /// A relocation's section, and the table's entry for its symbol (null for a local one).
  using Visit = std::function<void(const Section&, const Relocation&, const LinkSymbol*)>;

  Liveness(const LinkResult& link, const Resolver& resolver) : link_(link), resolver_(resolver) {}

  /// Visits the relocations of one object's kept sections. A described object has one for each of its
  /// symbols.
  void for_each_relocation(std::uint32_t contributor, const Visit& visit);
  /// Whether the output's definition of the symbol survives --gc-sections.
  bool keeps(const LinkSymbol& symbol);

 private:
  struct Object {
    std::vector<Section> sections;
    std::vector<bool> discarded;  ///< A later copy of a COMDAT group.
    std::vector<bool> reached;
  };

  void prepare();
  void collect_garbage();
  void mark_roots();
  void mark(std::uint32_t contributor, std::uint32_t section);
  void mark(const LinkSymbol* symbol);
  void mark_aliased(const std::string& target);
  void follow(std::uint32_t contributor, std::uint32_t section);

  const LinkResult& link_;
  const Resolver& resolver_;
  std::vector<Object> objects_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> to_follow_;
  std::set<std::string> followed_aliases_;
  std::vector<Relocation> relocations_;
};

}  // namespace linkcheck
