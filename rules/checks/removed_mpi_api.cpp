#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"

namespace rules {

const Rule kRemovedMpiApi{
    "removed-mpi-api",
    "HPL before 2.3 calls MPI_Address and MPI_Type_struct, which this MPI no longer declares.",
    "MPI 3.0 removed them, and Open MPI 4 turns their use into a compile error, although its "
    "library may still export them.",
    "Compile with -DHPL_NO_MPI_DATATYPE, which leaves those calls out, or move to HPL 2.3.",
    "Downgrading MPI."};

Finding removed_mpi_calls(Replay& replay, const Strings& names) {
  std::vector<const RemovedCall*> calls;
  for (const std::string& name : names) calls.push_back(removed_from_mpi(name));
  return {.rule = &kRemovedMpiApi,
          .stage = Stage::Compile,
          .message = sformat("this HPL calls {}, which this MPI no longer has", join(names, " and ")),
          .span = replay.editor().span_of(Setting::Defines),
          .advice = "compile with -DHPL_NO_MPI_DATATYPE, which leaves those calls out",
          .symbols = names,
          .symbols_in_message = names.size(),
          .candidates = [&replay, calls] {
            Fixes fixes{{.summary = "add `-DHPL_NO_MPI_DATATYPE`, which leaves those calls out",
                         .edits = {replay.editor().add(Setting::Defines, {"-DHPL_NO_MPI_DATATYPE"})}}};
            append(fixes, call_successors(replay, calls));
            return fixes;
          }};
}

void check_mpi_calls(Replay& replay, Findings& findings) {
  if (replay.build().make() == nullptr || replay.link() == nullptr) return;
  Strings names;
  for (const LinkSymbol& symbol : replay.link()->symbols.all()) {
    if (symbol.used_by_object() && symbol.defined() && removed_from_mpi(symbol.name) != nullptr)
      names.emplace_back(symbol.name);
  }
  if (names.empty()) return;
  Finding& finding = findings.emplace_back(removed_mpi_calls(replay, names));
  finding.severity = Severity::Note;
  finding.message = sformat("this HPL calls {}; this MPI still has them, but a default Open MPI 4 does not",
                            join(names, " and "));
  finding.advice = "-DHPL_NO_MPI_DATATYPE leaves those calls out";
}

}  // namespace rules
