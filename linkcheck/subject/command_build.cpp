#include "linkcheck/subject/command_build.h"

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"

namespace linkcheck {
namespace {

class CommandEditor : public Editor {
 public:
  CommandEditor(const Sources& sources, const Command& command) : Editor(sources), command_(command) {}

  Edit add_text(Setting setting, const std::string& text, Span /*after*/) const override {
    if (setting == Setting::GpuFlags && dialect_of(command_.tool.text) == Dialect::Nvcc &&
        command_.has("*.cu"))
      return insert_after(command_.tool.span, text);
    if (!contains(std::array{Setting::LinkFlags, Setting::BlasLibraries, Setting::MpiLibraries}, setting))
      return {};
    const auto end = static_cast<std::uint32_t>(sources_.file(1).text.size());
    return insert_after({1, end, end}, text);
  }

 private:
  const Command& command_;
};

Command command_of(const Machine& machine, const Subject& subject) {
  // The text is our own quoting of an argument vector, so there is nothing in it to substitute.
  const std::vector<Words> commands =
      split_commands(TracedText::of_file(subject.sources.file(1).text, 1), {});
  return Command::parse(commands.empty() ? Words() : commands[0], subject.folder,
                        machine.options.environment);
}

}  // namespace

CommandBuild::CommandBuild(Machine& machine, Subject& subject)
    : CommandBuild(machine, subject, command_of(machine, subject)) {
  editor_ = std::make_unique<CommandEditor>(subject.sources, *link());
  plan_files(subject);
}

CommandBuild::CommandBuild(Machine& machine, Subject& subject, Command link) : Build(machine, subject) {
  if (link.tool.text.empty()) throw Error("the command is empty");
  tools_.push_back({"the driver", link, BuildTool::Job::Compile, true});
  link_ = std::move(link);
}

void CommandBuild::plan_files(const Subject& planned) {
  if (planned.planned_folders.empty()) return;
  FileSet& files = files_.emplace(&machine_.files());
  for (const std::string& path : planned.planned_folders) files.plan_folder(path);
  for (const auto& [path, binary] : planned.planned_binaries) files.plan(path, binary);
  for (const auto& [path, archive] : planned.planned_archives) files.plan(path, archive);
}

}  // namespace linkcheck
