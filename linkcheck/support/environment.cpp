#include "linkcheck/support/environment.h"

#include <unistd.h>

namespace linkcheck {

Environment Environment::of_this_process() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.assign(*entry);
  return environment;
}

std::string Environment::get(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? std::string() : found->second;
}

Strings Environment::folders(std::string_view name) const {
  Strings parts = split(get(name), ':');
  std::erase(parts, "");
  return parts;
}

void Environment::assign(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) return;
  set(std::string(assignment.substr(0, equals)), std::string(assignment.substr(equals + 1)));
}

}  // namespace linkcheck
