// An undefined symbol has one of several causes. Each of these takes the symbols that it can explain out of
// the list, and says why; undefined.cpp calls them in turn.
#pragma once

#include "rules/checks/check.h"

namespace rules {

using Unexplained = std::vector<UndefinedSymbol>;

void explain_by_link_order(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_other_install(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_spelling(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_missing_object(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_missing_library(Replay& replay, Unexplained& symbols, Findings& findings);

/// Removes the symbols that pass the test, and returns them.
template <typename Test>
Unexplained claim(Unexplained& symbols, Test test) {
  const auto claimed = std::stable_partition(symbols.begin(), symbols.end(),
                                             [&](const UndefinedSymbol& symbol) { return !test(symbol); });
  Unexplained taken(claimed, symbols.end());
  symbols.erase(claimed, symbols.end());
  return taken;
}

Strings names_of(const Unexplained& symbols);
/// "HPL", "the solver" or "main.o".
std::string user_name(Replay& replay, const UndefinedSymbol& symbol);
/// The word that brought in the library which needs the symbol; none if an object needs it.
Span library_that_needs(const LinkResult& link, const UndefinedSymbol& symbol);

}  // namespace rules
