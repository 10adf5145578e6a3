#include "rules/checks/checks.h"
#include "rules/fixes/install_advice.h"

namespace rules {

const Rule kMissingAtLoad{
    "missing-at-load",
    "A needed library, the program's interpreter, or a symbol is absent when the program starts.",
    "It was built on a machine that has more than this one. A missing function shows only when it "
    "is first called, unless LD_BIND_NOW is set.",
    "Install the package that has it, or load its module.",
    "Linking an unrelated library to the missing name.",
    Rule::Symbols::Undefined};

void check_interpreter(Replay& replay, Findings& findings) {
  const LoadResult* load = replay.load();
  if (load != nullptr && !load->interpreter_problem.empty()) {
    const std::string& interpreter = load->request.binary->dynamic.interpreter;
    findings.push_back({.rule = &kMissingAtLoad,
                        .stage = Stage::Load,
                        .message = sformat("the program's interpreter {} cannot be used: {}", interpreter,
                                           load->interpreter_problem),
                        .notes = {"the shell will say `No such file or directory` of the program itself"},
                        .advice = "rebuild it for this system, or install that C library",
                        .files = {interpreter},
                        .subject = interpreter});
  }
}

Finding not_installed(Replay& replay, const MissingLibrary& library) {
  const std::string& name = library.search.name;
  const Family* family = family_of_name(name);
  return {.rule = &kMissingAtLoad,
          .cause = family == nullptr ? Cause::UnknownLibrary : Cause::Other,
          .message = sformat("{} needs {}, which is not installed", library.user, name),
          .advice = family != nullptr
                        ? how_to_install_runtime(replay, *family, name)
                        : "install it or load its module; `--search DIR` names more places to look",
          .files = {name}};
}

Finding left_to_driver(const MissingLibrary& library) {
  return {.rule = &kMissingAtLoad,
          .severity = Severity::Note,
          .message = sformat("{} is not here; it comes with the GPU driver of the compute node",
                             library.search.name),
          .files = {library.search.name}};
}

Finding unresolved_symbols(Replay& replay, std::size_t object, const Strings& symbols) {
  const LoadedObject& user = replay.load()->objects[object];
  const Span span = object == 0 ? Span() : replay.origin_of(object);
  Finding finding{
      .rule = &kMissingAtLoad,
      .stage = Stage::Load,
      .message = sformat("no loaded library defines {} that {} needs", counted(symbols.size(), "symbol"),
                         base_name(user.path)),
      .span = span,
      .advice = "a library is not the build that it was linked against, or one is missing from its link line",
      .symbols = symbols,
      .files = {user.path},
      .subject = user.name + " symbols",
      .blame = span};
  if (replay.load()->request.binary->kind == BinaryKind::SharedLibrary) {
    finding.cause = Cause::LeftToHostProgram;
    finding.severity = Severity::Note;
    finding.advice = "the program that loads it must supply them";
  }
  return finding;
}

Finding required_but_missing(const std::string& name, const std::string& wanted, const std::string& problem) {
  return {.rule = &kMissingAtLoad,
          .stage = Stage::Load,
          .message = sformat("{} is required, but {}{}", name,
                             wanted == name ? "" : sformat("needs {}: ", wanted), problem),
          .advice = "install it, or give the path that it has in the image",
          .files = {wanted},
          .subject = name,
          .location = {name}};
}

}  // namespace rules
