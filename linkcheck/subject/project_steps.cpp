#include "linkcheck/subject/project_steps.h"

#include "linkcheck/driver/compile.h"
#include "linkcheck/subject/products.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

void plan_objects(Machine& machine, const Command& command, Subject& planned) {
  for (const std::string& source : command.sources()) {
    planned.planned_binaries[tidy_path(join_path(command.folder, object_of(command, source)))] =
        machine.files().open(compile_into_scratch(machine.toolchain, command, source)).binary;
  }
}

void plan_archive(Machine& machine, const MakeStep& step, Subject& planned) {
  const Strings words = step.command.words();
  if (words.size() < 4 || words[1].find_first_of("rq") == std::string::npos) return;
  std::shared_ptr<const Archive>& archive = planned.planned_archives[step.output];
  const auto object_at = [&](const std::string& path) {
    const auto found = planned.planned_binaries.find(tidy_path(path));
    return found != planned.planned_binaries.end() ? found->second : machine.files().open(path).binary;
  };
  archive = archive_after(step.command, (archive ? archive : machine.files().open(step.output).archive).get(),
                          object_at);
}

}  // namespace

void plan_step(Machine& machine, const MakeStep& step, Subject& planned) {
  if (step.kind == MakeStep::Kind::Compile) plan_objects(machine, step.command, planned);
  if (step.kind == MakeStep::Kind::Archive) plan_archive(machine, step, planned);
  if (step.kind == MakeStep::Kind::Symlink && planned.planned_binaries.contains(step.source))
    planned.planned_binaries[step.output] = planned.planned_binaries.at(step.source);
}

void for_each_link(Machine& machine, std::span<const MakeStep> steps, const LinkVisitor& visit) {
  std::vector<Command> compiles;
  for (const MakeStep& step : steps) {
    if (step.kind == MakeStep::Kind::Compile) compiles.push_back(step.command);
  }
  compile_ahead(machine.toolchain, compiles);
  Subject planned;
  for (const MakeStep& step : steps) {
    plan_step(machine, step, planned);
    if (step.kind != MakeStep::Kind::Link) continue;
    Subject link = Subject::link_command(step.command.words(), step.command.folder);
    link.planned_binaries = planned.planned_binaries;
    link.planned_archives = planned.planned_archives;
    // A recipe may well make the output's folder first.
    link.planned_folders = {folder_of(step.output)};
    planned.planned_binaries[step.output] = visit(step, std::move(link));
  }
}

}  // namespace linkcheck
