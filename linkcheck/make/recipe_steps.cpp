#include "linkcheck/make/recipe_steps.h"

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// `ln -s TARGET NAME`, by which a shared library gets its other names.
std::optional<MakeStep> symlink_step(const Command& command) {
  const std::vector<const Argument*> paths = command.matching("[!-]*");
  if (command.tool.text != "ln" || !command.has("-s* -[!-]*s*") || paths.size() != 2) return std::nullopt;
  const std::string name = tidy_path(join_path(command.folder, paths[1]->text));
  return MakeStep{MakeStep::Kind::Symlink, command, name,
                  tidy_path(join_path(folder_of(name), paths[0]->text))};
}

}  // namespace

Strings substitutions_for_tools(const std::string& line, const std::string& folder,
                                const Environment& environment) {
  Strings scripts;
  const auto mark = [](std::size_t index) { return sformat("hpl-doctor-substitution-{}.", index); };
  const auto note = [&](const std::string& script) {
    scripts.push_back(script);
    return mark(scripts.size() - 1);
  };
  Strings wanted;
  for (const Words& simple : split_commands(TracedText(line), {folder, environment, note})) {
    const Command command = Command::parse(simple, folder, environment);
    if (!is_build_tool(command.tool.text) && command.tool.text != "cd") continue;
    for (std::size_t index = 0; index < scripts.size(); ++index) {
      if (join(command.words()).contains(mark(index))) wanted.push_back(scripts[index]);
    }
  }
  return wanted;
}

std::vector<MakeStep> steps_of_line(Toolchain& toolchain, const std::string& line, std::string folder,
                                    const Environment& environment) {
  const Strings words = split_blanks(line);
  if (std::ranges::none_of(words, is_build_tool) && !contains(words, "ln")) return {};
  const Strings wanted = substitutions_for_tools(line, folder, environment);
  const auto substitute = [&](const std::string& script) {
    return contains(wanted, script) ? toolchain.run_shell(script, folder, environment) : "";
  };
  std::vector<MakeStep> steps;
  for (const Words& simple : split_commands(TracedText(line), {folder, environment, substitute})) {
    if (simple[0].text == "cd" && simple.size() == 2) folder = join_path(folder, simple[1].text);
    const Command command = Command::parse(simple, folder, environment);
    if (const std::optional<MakeStep> link = symlink_step(command)) steps.push_back(*link);
    if (const auto kind = kind_of(command))
      steps.push_back({*kind, command, tidy_path(join_path(folder, output_of(*kind, command)))});
  }
  return steps;
}

std::string run_confined(Toolchain& toolchain, const std::string& script, const std::string& folder,
                         const Environment& environment) {
  return toolchain.ask_compiler({"/bin/sh", "-c", script}, Command::context(folder, environment)).output;
}

}  // namespace linkcheck
