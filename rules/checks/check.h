// What every file of checks includes.
#pragma once

#include <array>

#include "linkcheck/support/path.h"
#include "rules/editor.h"
#include "rules/rule.h"

namespace rules {

using Fixes = std::vector<Fix>;

/// For a finding whose fixes are cheap to make.
inline std::function<Fixes()> offer(Fixes fixes) {
  return [fixes = std::move(fixes)] { return fixes; };
}

/// The finding that has been made about this already; null if there is none.
inline Finding* finding_about(Findings& findings, std::string_view subject) {
  return find_first(findings, [&](const Finding& finding) { return finding.subject == subject; });
}

/// Whether the linker came across no file at all, as against one that it cannot use.
inline bool is_absent(const InputProblem& problem) {
  return problem.kind == InputProblem::Kind::FileMissing ||
         (problem.kind == InputProblem::Kind::LibraryNotFound && problem.skipped.empty());
}

/// The rule for a file that is built for another target.
inline std::string mismatch_rule(Target found, Target wanted) {
  return found.bits != wanted.bits ? "wrong-elf-class" : "wrong-machine";
}

/// The first few names, and a count of the rest.
inline std::string some_of(const Strings& names, std::size_t most = 3) {
  if (names.size() <= most) return join(names, ", ");
  return sformat("{} and {} more", join({names.begin(), names.begin() + static_cast<long>(most)}, ", "),
                 names.size() - most);
}

}  // namespace rules
