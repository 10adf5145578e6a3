// Headers that the compiler will not find. The rule is path-missing; its text is in missing_input.cpp.
#include "rules/checks/check.h"
#include "rules/stack/choice.h"
#include "rules/subject/tree_build.h"

namespace rules {
namespace {

/// A -I that names no folder and whose text matches, which is most likely the one that was meant to serve.
const Argument* dead_include(Replay& replay, std::string_view patterns) {
  const Command& compile = replay.hpl()->compile();
  return find_first(compile.arguments, [&](const Argument& argument) {
    return argument.text.starts_with("-I") && argument.text.ends_with("include") &&
           matches_any(patterns, to_lower(argument.text +
                                          std::string(replay.subject().sources.text_of(argument.span)))) &&
           !replay.machine().root().is_folder(join_path(compile.folder, argument.text.substr(2)));
  });
}

Fixes add_include(Replay& replay, const Argument* dead, const std::string& flag,
                  std::string needs_option = {}) {
  const Editor editor(replay);
  if (dead != nullptr) {
    return {{.summary = sformat("write `{}`", flag),
             .edits = {editor.replace(dead->span, {flag})},
             .needs_option = std::move(needs_option)}};
  }
  return {
      {.summary = sformat("add `{}`", flag), .edits = {editor.add_compile_flags({flag}, "HPL_INCLUDES")}}};
}

void report(Replay& replay, const std::string& header, Findings& findings) {
  const Editor editor(replay);
  HplBuild& build = *replay.hpl();
  Finding finding{.rule = "path-missing",
                  .stage = Stage::Compile,
                  .message = sformat("the compiler finds no {}", header),
                  .span = editor.value_span("CCFLAGS"),
                  .advice = "add the -I for its folder",
                  .files = {header},
                  .subject = header};
  const Argument* dead = nullptr;
  if (header == "mpi.h") {
    dead = dead_include(replay, "*mpi* *mpdir*");
    finding.span = editor.value_span("MPinc") ? editor.value_span("MPinc") : build.compile().tool.span;
    const Family* family = chosen_family(replay, Role::Mpi);
    finding.advice = install_advice(family != nullptr ? *family : *family_with_id("mpich"));
    finding.candidates = [&replay] { return mpi_replacements(replay); };
  } else if (header.starts_with("cu")) {
    dead = dead_include(replay, "*cuda*");
    finding.advice = install_advice(*family_with_id("cudart"));
    const std::string option =
        option_needed(replay, family_with_id("cudart"), dead != nullptr ? dead->span : Span());
    if (build.cuda() != nullptr)
      finding.candidates = offer(add_include(replay, dead, "-I" + build.cuda()->include, option));
  } else if (replay.tree() != nullptr &&
             replay.machine().root().exists(replay.tree()->top() + "/include/" + header)) {
    if (replay.tree()->path_of("TOPdir") != replay.tree()->top()) return;  // Only a symptom.
    finding.candidates = offer(add_include(replay, nullptr, "-I../../../include"));
  }
  if (dead != nullptr) {
    finding.span = dead->span;
    finding.label = sformat("{} does not exist", dead->text.substr(2));
    editor.note_unset_variable(dead->span, finding);
  }
  findings.push_back(std::move(finding));
}

void check(Replay& replay, Findings& findings) {
  if (replay.hpl() == nullptr) return;
  const std::vector<const Preprocessed*> sources = replay.hpl()->preprocessed();
  const auto* failed =
      find_first(sources, [](const Preprocessed* source) { return !source->missing_header.empty(); });
  if (failed != nullptr) report(replay, (*failed)->missing_header, findings);
}

}  // namespace

extern const RuleFamily kMissingHeader{check, {}};

}  // namespace rules
