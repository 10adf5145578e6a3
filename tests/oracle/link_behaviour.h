// What is compared between a real link and its replay.
#pragma once

#include <set>

#include "linkcheck/link/link_result.h"
#include "tests/support/workspace.h"

namespace tests {

struct Behaviour {
  bool links = false;
  std::set<std::string> undefined;
  std::set<std::string> members;  ///< Of those named member_*.o.
  Strings needed;

  bool operator==(const Behaviour&) const = default;
  std::string text() const {
    return sformat("links={} undefined=[{}] members=[{}] needed=[{}]", links,
                   join({undefined.begin(), undefined.end()}), join({members.begin(), members.end()}),
                   join(needed));
  }
};

inline std::string symbol_after(const std::string& line, std::string_view marker) {
  if (!line.contains(marker)) return {};
  const auto begin = std::find_if(line.begin() + static_cast<long>(line.find(marker) + marker.size()),
                                  line.end(), is_identifier_char);
  return {begin, std::find_if_not(begin, line.end(), is_identifier_char)};
}

/// Of a link that was told to write `output`, and to trace its inputs with `-t -t`.
inline Behaviour behaviour_of(const Outcome& outcome, const Workspace& workspace) {
  Behaviour real{.links = outcome.status == 0};
  for (const std::string& line : split(outcome.errors, '\n')) {
    for (const char* marker : {"undefined reference to ",
                               "undefined reference: ", "undefined symbol: ", "undefined hidden symbol: "}) {
      real.undefined.insert(symbol_after(line, marker));
    }
  }
  real.undefined.erase("");
  for (const std::string& line : split(outcome.output, '\n')) {
    if (line.contains("member_")) real.members.emplace(between(line, "member_", ".o"));
  }
  if (real.links) {
    for (const std::string& line : split(workspace.run({"readelf", "-d", "output"}).output, '\n')) {
      if (line.contains("(NEEDED)")) real.needed.emplace_back(between(line, "[", "]"));
    }
  }
  return real;
}

inline Behaviour behaviour_of(const LinkResult& link) {
  Behaviour predicted{.links = link.succeeds()};
  for (const UndefinedSymbol& symbol : link.undefined) predicted.undefined.insert(symbol.name);
  for (const Contributor& contributor : link.contributors) {
    if (contributor.member != nullptr && contributor.member->name.contains("member_"))
      predicted.members.emplace(between(contributor.member->name, "member_", ".o"));
  }
  if (predicted.links) predicted.needed = link.output->dynamic.needed;
  return predicted;
}

}  // namespace tests
