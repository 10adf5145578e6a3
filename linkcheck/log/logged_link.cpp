#include "linkcheck/log/logged_link.h"

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

std::string file_of_option(std::string_view option) {
  return option.starts_with("-l:") ? std::string(option.substr(3)) : sformat("lib{}.so", option.substr(2));
}

}  // namespace

bool names_library(std::string_view path) { return matches_any("*.a *.so *.so.*", path); }

const Family* family_of_option(std::string_view option) { return family_of_name(file_of_option(option)); }

LoggedLink::LoggedLink(const LoggedCommand& shown) : line(shown.line) {
  for (const Argument& argument : shown.command.arguments) {
    const std::string& text = argument.text;
    if (text.starts_with("-L")) folders.push_back(text.substr(2));
    if (argument.kind == Argument::Kind::Option && !text.starts_with("-l")) continue;
    const std::string name = text.starts_with("-l") ? file_of_option(text) : base_name(text);
    inputs.push_back({text, name, family_of_name(name), names_library(name)});
  }
}

std::size_t LoggedLink::position_of(const std::string& path) const {
  const auto stem = [](const std::string& name) { return name.substr(0, name.find('.')); };
  const std::string wanted = stem(base_name(path));
  const Input* found =
      find_first(inputs, [&](const Input& input) { return stem(input.file_name) == wanted; });
  if (found == nullptr) found = find_first(inputs, [](const Input& input) { return !input.library; });
  return found == nullptr ? 0 : static_cast<std::size_t>(found - inputs.data());
}

std::string LoggedLink::folder_for(const SymbolOwner& owner) const {
  const std::string* folder = find_first(folders, [&](const std::string& path) {
    return owner.is_supplied_by(family_hinted_by(path, owner.role));
  });
  return folder != nullptr ? *folder : "";
}

}  // namespace linkcheck
