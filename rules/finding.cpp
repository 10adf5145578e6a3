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

}  // namespace rules
