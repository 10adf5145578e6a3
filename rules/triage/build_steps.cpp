// Steps of a build that fail before the program's link: a command of make's, a compile, or another link.
#include "linkcheck/knowledge/removed_calls.h"
#include "rules/checks/checks.h"
#include "rules/triage/triage.h"

namespace rules {
namespace {

/// Whether a missing tool or a wrong ARCH, which have rules of their own, is the cause.
bool is_symptom(Replay& replay, const MakeFault& fault) {
  if (fault.kind == MakeFault::Kind::NoOutputFolder &&
      replay.editor().value_of("ARCH") != replay.build().arch())
    return true;
  return std::ranges::any_of(replay.build().tools(), [&](const BuildTool& tool) {
    const bool stops_the_setup = tool.job == BuildTool::Job::Other && replay.command() == nullptr;
    return (stops_the_setup || contains(fault.variables, tool.variable)) && is_missing(replay, tool);
  });
}

Finding explain(Replay& replay, const MakeFault& fault) {
  if (fault.kind == MakeFault::Kind::NoSuchTool && is_build_tool(fault.path))
    return missing_in_makefile(replay, fault);
  if (fault.kind != MakeFault::Kind::NoOutputFolder) return make_fails(replay, fault);
  const std::string variable = contains(fault.variables, "ARCHIVER") ? "HPLlib" : "BINdir";
  const std::string value = replay.editor().value_of(variable);
  return !value.empty() && fault.path.contains(value) ? no_output_folder(replay, variable, fault.path)
                                                      : make_fails(replay, fault);
}

/// The removed functions that a compiler's messages name.
Strings removed_calls_in(const FailedCompile& failed, const RemovedCall* (*look_up)(std::string_view)) {
  std::string text = failed.outcome.errors;
  std::ranges::replace_if(text, [](char c) { return !is_identifier_char(c); }, ' ');
  Strings names;
  for (const std::string& word : split_blanks(text)) {
    if (look_up(word) != nullptr) add_once(names, word);
  }
  return names;
}

Finding explain(Replay& replay, const FailedCompile& failed) {
  if (!failed.missing_header.empty()) return missing_header(replay, failed);
  const Strings of_mpi = removed_calls_in(failed, removed_from_mpi);
  const Strings of_cuda = removed_calls_in(failed, removed_from_cuda);
  if (of_mpi.empty() && of_cuda.empty()) return compile_error(replay, failed);
  Finding finding = of_mpi.empty() ? removed_cuda_calls(replay, of_cuda) : removed_mpi_calls(replay, of_mpi);
  finding.stage = Stage::Compile;
  finding.files = {failed.source};
  return finding;
}

}  // namespace

void triage_make_faults(Replay& replay, Findings& findings) {
  if (replay.build().make() == nullptr) return;
  // The later faults most likely follow from the first.
  const MakeFault* fault = find_first(replay.build().make()->faults, [&](const MakeFault& one) {
    return one.is_fatal && !is_symptom(replay, one);
  });
  if (fault != nullptr) findings.push_back(explain(replay, *fault));
}

void triage_failed_compiles(Replay& replay, Findings& findings) {
  for (const FailedCompile& failed : replay.build().failed_compiles()) {
    Finding finding = explain(replay, failed);
    // One flag or header tends to break many sources.
    const auto repeats = [&](const Finding& other) {
      return other.rule == finding.rule && (other.rule != &kPathMissing || other.subject == finding.subject);
    };
    if (std::ranges::none_of(findings, repeats)) findings.push_back(std::move(finding));
  }
}

void triage_side_links(Replay& replay, Findings& findings) {
  if (!replay.build().has_all_objects()) return;
  for (const SideLink& link : replay.build().side_links()) {
    if (link.result.succeeds()) continue;
    const InputProblem* lost = find_first(link.result.problems, [](const InputProblem& problem) {
      return problem.kind == InputProblem::Kind::LibraryNotFound && !problem.item.span;
    });
    findings.push_back(lost != nullptr ? library_not_found_by(replay, link, *lost) : side_link_fails(link));
  }
}

}  // namespace rules
