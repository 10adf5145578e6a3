#include "linkcheck/subject/makefile_build.h"

#include "linkcheck/subject/makefile_editor.h"
#include "linkcheck/subject/project_steps.h"

namespace linkcheck {
namespace {

const MakefileTrace::Link& link_in(const MakefileTrace& trace, const Subject& subject) {
  const MakefileTrace::Link* link = trace.link_of(subject.output);
  if (link == nullptr) throw Error(sformat("make no longer links {}", subject.output));
  return *link;
}

/// Where a file names a word after the `=` of an assignment or the `:` of a rule.
Span listing_of(const std::string& word, const Sources& sources, std::uint32_t file) {
  const TracedText text = TracedText::of_file(sources.file(file).text, file);
  for (std::size_t at = text.text().find(word); at != std::string::npos;
       at = text.text().find(word, at + 1)) {
    const std::string before = replace_all(text.text().substr(0, at), "\\\n", " ");
    const std::string_view head = std::string_view(before).substr(before.rfind('\n') + 1);
    const std::size_t end = at + word.size();
    if (matches_any("[!.]*[=:]* [=:]*", head) && !head.starts_with('\t') && !head.contains('#') &&
        (is_blank(head.back()) || head.back() == '=' || head.back() == ':') &&
        (end == text.size() || is_blank(text[end])))
      return text.extent(at, end);
  }
  return {};
}

/// An object that `$^` brought is written among the prerequisites, and so must be a new one.
Command with_listed_objects(Command link, const Sources& sources) {
  for (Argument& argument : link.arguments) {
    if (!argument.text.ends_with(".o") || !matches_any("$[<+?^]", sources.text_of(argument.span))) continue;
    argument.span = listing_of(argument.text, sources, argument.span.file);
  }
  return link;
}

}  // namespace

MakefileBuild::MakefileBuild(Machine& machine, Subject& subject)
    : MakefileBuild(machine, subject, MakefileTrace::of(machine, subject)) {}

MakefileBuild::MakefileBuild(Machine& machine, Subject& subject, std::shared_ptr<const MakefileTrace> trace)
    : CommandBuild(machine, subject,
                   with_listed_objects(link_in(*trace, subject).step.command, trace->sources())),
      trace_(std::move(trace)),
      scope_(link_in(*trace_, subject).scope) {
  if (trace_->sources().files().size() != subject.sources.files().size())
    throw Error("the edit makes make read other files");
  editor_ = std::make_unique<MakefileEditor>(subject.sources, scope_, link_in(*trace_, subject), *link());
  plan_files(with_changed_steps());
}

Subject MakefileBuild::with_changed_steps() const {
  Subject planned{.planned_binaries = subject_.planned_binaries,
                  .planned_archives = subject_.planned_archives,
                  .planned_folders = subject_.planned_folders};
  bool has_changed = false;
  for (const MakeStep& step : trace_->steps()) {
    if (step.kind == MakeStep::Kind::Link && step.output == subject_.output) break;
    const bool is_new = !subject_.trace->has(step);
    has_changed = has_changed || (is_new && step.kind == MakeStep::Kind::Compile);
    if (is_new || (has_changed && step.kind == MakeStep::Kind::Archive)) plan_step(machine_, step, planned);
  }
  return planned;
}

}  // namespace linkcheck
