#include "linkcheck/subject/makefile_trace.h"

#include <filesystem>

#include "linkcheck/make/recipe_steps.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// Lists of dependencies are generated, and a file elsewhere belongs to an install, such as PETSc's.
bool is_projects_own(const std::string& path, const std::string& top) {
  return !path.ends_with(".d") && (is_inside(path, top) || is_inside(top, folder_of(path)));
}

std::pair<std::string, Strings> identity_of(const MakeStep& step) {
  return {tidy_path(step.command.folder), step.command.words()};
}

}  // namespace

MakefileTrace::MakefileTrace(Machine& machine, const Subject& subject, std::string target)
    : target_(std::move(target)), sources_(subject.sources) {
  const Environment& environment = machine.options.environment;
  const std::string top = machine.root().resolve(folder_of(subject.path)).path;
  MakeRequest request{.folder = top,
                      .arguments = {"-f", base_name(subject.path)},
                      .environment = environment,
                      .is_wary = true};
  append(request.arguments, subject.overrides({}));
  if (!target_.empty()) request.arguments.push_back(target_);
  request.foreign_text = [&](const std::string& path, Span) -> std::optional<std::string> {
    if (is_projects_own(path, top)) return std::nullopt;
    return std::string(machine.files().open(path).bytes);
  };
  request.as_meant = std::identity();
  std::map<std::size_t, Link> noted;
  request.note_link = [&](std::size_t step, const Makefile& scope, const TracedText& line) {
    const auto run_shell = [&machine, folder = scope.folder()](const std::string& script) {
      return run_confined(machine.toolchain, script, folder, machine.options.environment);
    };
    noted.emplace(step, Link{{}, scope.copy_for({scope.folder(), environment, {}, run_shell}), line});
  };
  FileSet files(&machine.files());
  make_ = replay_make(machine.toolchain, sources_, files, request);

  for (const MakeStep& step : make_.steps) commands_.insert(identity_of(step));
  for (auto& [index, link] : noted) {
    link.step = make_.steps[index];
    links_.emplace(make_.steps[index].output, std::move(link));
  }
  name_sources(machine.options.folder);
}

/// make knows the file of each sub-make by the same name.
void MakefileTrace::name_sources(const std::string& users_folder) {
  Sources named;
  for (SourceFile file : sources_.files()) {
    if (!file.path.empty() && !named.files().empty())
      file.name = std::filesystem::path(file.path).lexically_proximate(users_folder);
    named.add(std::move(file));
  }
  sources_ = std::move(named);
}

std::shared_ptr<const MakefileTrace> MakefileTrace::of(Machine& machine, const Subject& subject) {
  const MakefileTrace& first = *subject.trace;
  if (std::ranges::equal(first.sources_.files(), subject.sources.files(), {}, &SourceFile::text,
                         &SourceFile::text))
    return subject.trace;
  auto trace = std::make_shared<const MakefileTrace>(machine, subject, first.target_);
  if (trace->make_.faults.size() > first.make_.faults.size())
    throw Error(trace->make_.faults.back().description);
  return trace;
}

const MakefileTrace::Link* MakefileTrace::link_of(const std::string& output) const {
  return links_.count(output) == 1 ? &links_.find(output)->second : nullptr;
}

bool MakefileTrace::has(const MakeStep& step) const { return commands_.contains(identity_of(step)); }

}  // namespace linkcheck
