#include "linkcheck/shell/shell.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kDamagedFile{
    "damaged-file",
    "A file is truncated, empty, not ELF, a link that leads nowhere, or an archive without an index.",
    "Interrupted copies, full disks, Git LFS pointers, and archives that lost their symbolic links all "
    "leave such files.",
    "Reinstall or rebuild it; for an archive without an index, run ranlib.",
    "Adding another folder behind it: a damaged file ends the loader's search."};

Finding damaged_input(const LinkResult& link, const InputProblem& problem, const std::string& path) {
  Finding finding{
      .rule = &kDamagedFile,
      .message = sformat("{} cannot be linked: {}", path,
                         problem.skipped.empty() ? problem.detail : problem.skipped[0].file->problem),
      .advice = "reinstall or rebuild it"};
  if (problem.kind == InputProblem::Kind::NoIndex)
    finding.advice = sformat("run `ranlib {}`", shell_quote(path));
  if (problem.kind == InputProblem::Kind::ForeignLto) {
    finding.message = sformat("{} holds LTO bytecode, which {} cannot read here", path, link.linker.name);
    finding.advice = "link with the compiler that built it and -flto, or rebuild it without -flto";
  }
  return finding;
}

/// ld takes an empty file for an empty linker script, and says nothing of it.
void explain_by_empty_file(Replay& replay, Unexplained& symbols, Findings& findings) {
  const LinkInput* empty = find_first(replay.link()->inputs, [](const LinkInput& input) {
    return input.file->kind == File::Kind::Empty && input.item.span;
  });
  if (empty == nullptr || symbols.empty()) return;
  findings.push_back({.rule = &kDamagedFile,
                      .message = sformat("{} is empty, so it defines nothing", empty->path),
                      .span = empty->item.span,
                      .advice = "reinstall or rebuild it",
                      .symbols = names_of(std::exchange(symbols, {})),
                      .files = {empty->path},
                      .blame = empty->item.span});
}

Finding damaged_library(const MissingLibrary& library) {
  if (const std::optional<RejectedFile>& fatal = library.search.fatal) {
    return {.rule = &kDamagedFile,
            .message = sformat("{} cannot be loaded: {}", fatal->path, fatal->reason),
            .advice = "reinstall or remove it; the loader does not look further",
            .files = {fatal->path}};
  }
  return {.rule = &kDamagedFile,
          .message = sformat("the loader finds only {}, and {}", library.found.path, library.found.reason),
          .advice = "reinstall it",
          .files = {library.found.path}};
}

Finding damaged_program(const std::string& name, const File& file) {
  return {.rule = &kDamagedFile,
          .stage = Stage::Load,
          .message = sformat("{} cannot be loaded: {}", name, file.problem),
          .advice = "rebuild or reinstall it",
          .files = {name}};
}

}  // namespace rules
