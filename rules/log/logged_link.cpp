#include "rules/log/logged_link.h"

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/support/path.h"

namespace rules {
namespace {

/// A tool's name may be another's argument, so its words are read again for the one before; but not without
/// end.
constexpr int kMostRereadings = 4;

std::string file_of_option(std::string_view option) {
  return option.starts_with("-l:") ? std::string(option.substr(3)) : sformat("lib{}.so", option.substr(2));
}

/// A tool's name also starts its messages, where a colon follows it.
bool starts_command(const LogText& log, LogWord word) {
  const std::string_view text = log.text_of(word);
  if (text.starts_with('-') || text.ends_with(".o") || log.text().substr(word.end).starts_with(':')) {
    return false;
  }
  const std::string name = base_name(text);
  return dialect_of(name) != Dialect::Unknown &&
         !matches_any("lib* *.a *.c *.c[cu] *.cpp *.[fF] *.[fF][09]?", name) &&
         !matches_any("-[LIo] -ccbin -rpath", log.text_of(log.before(word)));
}

/// Up to the end of the line or, where lines were joined, up to the first word of a message.
Words arguments_after(const LogText& log, LogWord tool, std::size_t limit) {
  std::string_view line = log.text().substr(tool.end, limit - tool.end);
  std::size_t end = line.find('\n');
  while (end != std::string_view::npos && end > 0 && line[end - 1] == '\\') end = line.find('\n', end + 1);
  Words words;
  for (const std::string& word : split_blanks(line.substr(0, end))) {
    if ((has_text(word, ":") && !word.starts_with('-')) || word == "&&") break;
    if (word != "\\") words.push_back({replace_all(word, "\"", ""), {}});
  }
  return words;
}

}  // namespace

const Family* family_of_option(std::string_view option) { return family_of_name(file_of_option(option)); }

std::optional<LoggedLink> LoggedLink::find(const LogText& log, std::size_t floor, LogWord message) {
  std::size_t limit = message.begin;
  int rereadings = 0;
  for (LogWord word = log.before(message); word && word.begin >= floor; word = log.before(word)) {
    if (!starts_command(log, word)) continue;
    Command command;
    command.arguments = parse_arguments(arguments_after(log, word, limit));
    const bool complete = command.has("-o?* -l?*");
    if (complete || ++rereadings > kMostRereadings) {
      limit = word.begin;
      rereadings = 0;
    }
    if (!complete) continue;
    if (command.stops_before_link()) continue;
    LoggedLink link{.line = log.line_of(word.begin), .tool = base_name(log.text_of(word))};
    for (const Argument& argument : command.arguments) {
      const std::string& text = argument.text;
      if (text.starts_with("-L")) link.folders.push_back(text.substr(2));
      if (argument.kind == Argument::Kind::Option && !text.starts_with("-l")) continue;
      const std::string name = text.starts_with("-l") ? file_of_option(text) : base_name(text);
      link.inputs.push_back({text, name, family_of_name(name), matches_any("*.a *.so *.so.*", name)});
    }
    return link;
  }
  return std::nullopt;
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

}  // namespace rules
