// Files on the link line that the linker cannot find, or finds and cannot use.
#include "rules/checks/checks.h"
#include "rules/fixes/input_fixes.h"
#include "rules/triage/triage.h"

namespace rules {
namespace {

Finding explain_absent(Replay& replay, const InputProblem& problem) {
  const bool library = problem.kind == InputProblem::Kind::LibraryNotFound;
  Finding finding = library ? library_not_found(replay, problem) : missing_file(replay, problem);
  finding.span = finding.blame = problem.item.span;
  finding.files = {problem.item.spelling()};
  // The files of one BLAS, or behind one variable, are missing for one reason, so they share a subject.
  const Family* family = family_of_word(problem.item.spelling());
  finding.subject =
      family != nullptr && family->role == Role::Blas ? std::string(family->id) : problem.item.spelling();
  const Argument* dead = library ? dead_folder_for(replay, problem.item.span) : nullptr;
  const Reference* variable =
      replay.editor().environment_behind(dead != nullptr ? dead->span : problem.item.span);
  // Whoever names a BLAS or MPI with an option wants it in place of the one that the variable led to.
  const bool is_overruled =
      family != nullptr && ((family->role == Role::Blas && !replay.options().blas.empty()) ||
                            (family->role == Role::Mpi && !replay.options().mpi.empty()));
  if (variable != nullptr && !variable->origin && !is_overruled) blame_unset_variable(*variable, finding);
  return finding;
}

Finding explain_unusable(Replay& replay, const InputProblem& problem, const std::string& path) {
  const LinkResult& link = *replay.link();
  const Target target = problem.skipped.empty() ? problem.target : problem.skipped[0].file->content_target();
  if (escapes_sysroot(replay, path)) return link_out_of_sysroot(replay, problem, path);
  if (problem.kind == InputProblem::Kind::SharedInStaticLink && !target)
    return shared_library_in_static_link(problem);
  if (!target) return damaged_input(link, problem, path);
  Finding finding = foreign_input(replay, problem, path, target);
  if (!link.line.sysroot.empty() && target == host_target() && path.starts_with('/') &&
      !is_inside(path, replay.sysroot()))
    blame_host_path(finding);
  return finding;
}

}  // namespace

void triage_absent_inputs(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  for (const InputProblem& problem : replay.link()->problems) {
    // The runtimes that the user did not name come with the compiler.
    const bool symptom = !problem.item.span && !replay.driver()->driver.tool_exists &&
                         problem.kind == InputProblem::Kind::LibraryNotFound;
    if (!problem.is_absent() || symptom) continue;
    Finding finding = explain_absent(replay, problem);
    if (Finding* same = finding_about(findings, finding.subject)) {
      add_once(same->files, problem.item.spelling());
      same->culprits = same->files;
    } else {
      findings.push_back(std::move(finding));
    }
  }
}

void triage_unusable_inputs(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  for (const InputProblem& problem : replay.link()->problems) {
    if (problem.is_absent()) continue;
    const std::string& path = problem.skipped.empty() ? problem.path : problem.skipped[0].path;
    Finding& finding = findings.emplace_back(explain_unusable(replay, problem, path));
    finding.span = finding.blame = problem.item.span;
    finding.files = {path};
    finding.subject = problem.item.spelling();
  }
}

}  // namespace rules
