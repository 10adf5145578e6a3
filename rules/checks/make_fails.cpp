#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/subject/tree_build.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kMakeFails{
    "make-fails", "`make arch=NAME` stops, or ends without a program, for a reason other than a compiler's.",
    "HPL's makefiles take every command and folder from the Make.<arch>, and ignore errors while they set up "
    "the tree. So a wrong LN_S, ARFLAGS or INCdir shows much later, as a missing file. A rule in the "
    "Make.<arch> becomes the goal of every leaf's make, which then builds nothing.",
    "Give the setting the value that netlib's templates have. After a rule of your own, write `.DEFAULT_GOAL "
    "=`.",
    "Creating the missing folders or links by hand."};

namespace {

/// How far a make gets. Fewer faults count only among makes that get equally far.
std::pair<long, long> progress_of(const MakeReplay& make) {
  const auto is_work = [](const MakeStep& step) {
    return step.kind == MakeStep::Kind::Compile || step.kind == MakeStep::Kind::Archive ||
           step.kind == MakeStep::Kind::Link;
  };
  return {std::ranges::count_if(make.steps, is_work), -std::ssize(make.faults)};
}

bool helps(Replay& replay, const std::vector<Edit>& edits) {
  const std::optional<std::vector<Edit>> sorted = normalised(edits);
  if (!sorted) return false;
  Subject subject = replay.subject();
  subject.sources.apply(*sorted);
  try {
    return progress_of(*Replay(replay.machine(), subject).build().make()) >
           progress_of(*replay.build().make());
  } catch (const Error&) {
    return false;
  }
}

/// The fault shows far from its cause, so the cause is found by experiment.
void blame_setting(Replay& replay, Finding& finding) {
  const Editor& editor = replay.editor();
  for (const UsualSetting& usual : kUsualSettings) {
    const std::string name(usual.variable);
    const Fix fix{.summary = sformat("set {} = {}", name, usual.value),
                  .edits = editor.set_variable(name, std::string(usual.value))};
    if (replay.subject().sources.text_of(editor.value_span(name)) == usual.value || !helps(replay, fix.edits))
      continue;
    const std::string value = editor.value_of(name);
    finding.message =
        sformat("{} is {}, so {}", name, value.empty() ? "empty" : "`" + value + "`", finding.message);
    finding.span = editor.value_span(name);
    finding.subject = name;
    finding.candidates = offer({fix});
    return;
  }
}

}  // namespace

Finding make_fails(Replay& replay, const MakeFault& fault) {
  Finding finding{
      .rule = &kMakeFails, .stage = Stage::Make, .message = fault.description, .subject = fault.path};
  if (const Span rule = replay.build().make()->goal_in_users_text; rule && replay.command() == nullptr) {
    finding.message = "this rule becomes the goal of each leaf's make, so HPL is not built";
    finding.span = rule;
    finding.subject = "goal";
    finding.candidates = offer({{.summary = "end the file with `.DEFAULT_GOAL =`",
                                 .edits = {replay.editor().add_line(".DEFAULT_GOAL", "")}}});
    return finding;
  }
  const std::vector<MakeStep>& steps = replay.build().make()->steps;
  if (const TreeBuild* tree = replay.build().tree();
      tree->program() != nullptr && tree->program() < steps.data() + fault.steps_before)
    finding.cause = Cause::AfterTheLink;
  if (!fault.makefile.empty()) finding.files = {fault.makefile};
  blame_setting(replay, finding);
  return finding;
}

Finding side_link_fails(const SideLink& link) {
  const LinkResult& result = link.result;
  const std::string why =
      !result.problems.empty()     ? sformat("it cannot use `{}`", result.problems[0].item.spelling())
      : !result.undefined.empty()  ? sformat("nothing defines `{}`", demangle(result.undefined[0].name))
      : !result.duplicates.empty() ? sformat("two inputs define `{}`", demangle(result.duplicates[0].name))
                                   : "the linker refuses its options or its objects";
  return {.rule = &kMakeFails,
          .message = sformat("the link of {} fails, because {}", base_name(link.step->output), why),
          .notes = {"the command is: " + join(link.step->command.words())},
          .advice = "correct it in " + link.step->makefile,
          .files = {link.step->makefile},
          .subject = base_name(link.step->output)};
}

}  // namespace rules
