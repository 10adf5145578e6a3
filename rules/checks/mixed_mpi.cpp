#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/replay/mpi_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kMixedMpi{
    "mixed-mpi", "Headers, objects or libraries of two MPI families meet in one program.",
    "MPICH's handles are numbers and Open MPI's are addresses. Objects compiled for MPICH link with "
    "Open MPI without complaint, and crash in their first call.",
    "Take the wrapper, the headers and the library from one MPI, and compile everything again.",
    "Relinking without recompiling."};

namespace {

/// The family that the program's own code was compiled for, where that can be told.
const Family* compiled_for(Replay& replay) {
  if (const Preprocessed* source = replay.build().probe()) return mpi_family_of(*source);
  const auto uses = [&](std::string_view name) {
    const LinkSymbol* symbol = replay.link() != nullptr ? replay.link()->symbols.find(name) : nullptr;
    if (replay.link() != nullptr) return symbol != nullptr && symbol->first_object_user != kNobody;
    return find_first(replay.load()->request.binary->symbols(),
                      [&](const Symbol& import) { return import.name == name; }) != nullptr;
  };
  if (uses("ompi_mpi_comm_world")) return family_with_id("openmpi");
  // A program that starts MPI and asks for its rank names MPI_COMM_WORLD, and under Open MPI that leaves a
  // symbol.
  const bool names_world = (uses("MPI_Init") || uses("MPI_Init_thread")) && uses("MPI_Comm_rank") &&
                           !uses("MPI_Comm_f2c") && !uses("MPI_Comm_get_parent") &&
                           !uses("ompi_mpi_comm_self");
  return names_world ? family_with_id("mpich") : nullptr;
}

}  // namespace

void check_mpi_mixture(Replay& replay, Findings& findings) {
  const std::vector<MpiLibrary> libraries = mpi_libraries(replay);
  if (libraries.empty()) return;
  const Family* compiled = compiled_for(replay);
  const Family* wanted = compiled != nullptr ? compiled : libraries[0].family;
  const MpiLibrary* other =
      find_first(libraries, [&](const MpiLibrary& library) { return library.family != wanted; });
  if (other == nullptr) return;
  Finding finding{.rule = &kMixedMpi,
                  .stage = Stage::Run,
                  .span = other->span,
                  .advice = "compile and link everything with one MPI",
                  .blame = other->span};
  finding.message = compiled != nullptr
                        ? sformat("the program is compiled for {}, but gets {} from {}", compiled->name,
                                  other->family->name, other->path)
                        : sformat("both {} and {} are loaded", wanted->name, other->family->name);
  for (const MpiLibrary& library : libraries) finding.files.push_back(library.path);
  if (replay.link() != nullptr) {
    finding.candidates = [&replay] {
      Fixes fixes = mpi_replacements(replay);
      if (replay.build().compiles().empty()) {  // The objects have chosen already.
        for (Fix& fix : fixes) fix.needs_option.clear();
      }
      return fixes;
    };
  }
  findings.push_back(std::move(finding));
}

/// A fork's makefile may name `mpicc` itself, whatever the Make.<arch> says.
void check_foreign_wrappers(Replay& replay, Findings& findings) {
  for (const CompileCommand& compile : replay.build().compiles()) {
    const Word& tool = compile.command.tool;
    if (tool.span || compile.makefile.empty() || dialect_of(tool.text) != Dialect::MpiWrapper) continue;
    const Family* used = family_of_wrapper(replay.machine(),
                                           find_program(tool.text, compile.command.environment).value_or(""));
    const Family* wanted = compiled_for(replay);
    if (used == nullptr || wanted == nullptr || used == wanted || !findings.empty()) continue;
    const std::string right = replay.editor().spell(compiler_for_mpi_code(replay));
    findings.push_back(
        {.rule = &kMixedMpi,
         .stage = Stage::Run,
         .message = sformat("{} compiles with `{}`, which is {}'s, but HPL is compiled for {}",
                            compile.makefile, tool.text, used->name, wanted->name),
         .advice = sformat("write `{}` there", right),
         .files = {compile.makefile},
         .subject = "shim compiler",
         .candidates = offer({{.summary = sformat("write `{}` there", right),
                               .source_edits = replace_in(replay, compile.makefile, tool.text, right)}})});
  }
}

}  // namespace rules
