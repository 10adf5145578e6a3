#include "rules/finding.h"

#include <array>

namespace rules {

std::string_view name_of(Severity severity) {
  constexpr std::array kNames{"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

std::string_view name_of(Stage stage) {
  constexpr std::array kNames{"make", "compile", "link", "load", "run"};
  return kNames.at(static_cast<std::size_t>(stage));
}

Strings Finding::all_files() const {
  Strings all = files;
  append(all, copies);
  return all;
}

std::string identity_of(std::string_view rule, const std::string& subject, const std::string& message) {
  return sformat("{} {}", rule, subject.empty() ? message : subject);
}

Finding* finding_about(Findings& findings, std::string_view subject) {
  return find_first(findings, [&](const Finding& finding) { return finding.subject == subject; });
}

}  // namespace rules
