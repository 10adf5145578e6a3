#include "linkcheck/subject/tree_build.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kRemovedMpiApi{
    "removed-mpi-api",
    "HPL before 2.3 calls MPI_Address and MPI_Type_struct, which this MPI no longer declares.",
    "MPI 3.0 removed them, and Open MPI 4 turns their use into a compile error, although its "
    "library may still export them.",
    "Compile with -DHPL_NO_MPI_DATATYPE, which leaves those calls out, or move to HPL 2.3.",
    "Downgrading MPI."};

void check_mpi_calls(Replay& replay, Findings& findings) {
  if (replay.build().tree() == nullptr) return;
  TreeBuild& tree = *replay.build().tree();
  const Preprocessed& source = *tree.probe();
  Strings removed;
  bool still_declared = true;
  for (const std::string name : {"MPI_Address", "MPI_Type_struct"}) {
    // Open MPI makes each a macro that expands to a failing assertion, whose message names it.
    const bool used = std::any_of(source.code.begin(), source.code.end(),
                                  [&](const Preprocessed::Line& line) { return has_text(line.text, name); });
    if (used) removed.push_back(name);
    still_declared = still_declared && !source.defines(name);
  }
  if (removed.empty()) return;
  const Editor& editor = replay.editor();
  Finding finding{
      .rule = &kRemovedMpiApi,
      .stage = Stage::Compile,
      .message = sformat("this HPL calls {}, which this MPI no longer has", join(removed, " and ")),
      .span = editor.span_of(Setting::Defines),
      .symbols = removed,
      .symbols_in_message = removed.size(),
      .files = {tree.datatype_source(), source.header("mpi.h")},
      .candidates = offer({{.summary = "add `-DHPL_NO_MPI_DATATYPE`, which leaves those calls out",
                            .edits = {editor.add(Setting::Defines, {"-DHPL_NO_MPI_DATATYPE"})}}})};
  if (still_declared) {
    finding.severity = Severity::Note;
    finding.message = sformat("this HPL calls {}; this MPI still has them, but a default Open MPI 4 does not",
                              join(removed, " and "));
    finding.advice = "-DHPL_NO_MPI_DATATYPE leaves those calls out";
  }
  findings.push_back(std::move(finding));
}

}  // namespace rules
