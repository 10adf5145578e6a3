// Settings under which HPL's source does not compile, or compiles to something wrong.
#include "rules/checks/check.h"
#include "rules/subject/tree_build.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"removed-mpi-api",
             "HPL before 2.3 calls MPI_Address and MPI_Type_struct, which this MPI no longer declares.",
             "MPI 3.0 removed them, and Open MPI 4 turns their use into a compile error, although its "
             "library may still export them.",
             "Compile with -DHPL_NO_MPI_DATATYPE, which leaves those calls out, or move to HPL 2.3.",
             "Downgrading MPI."},
    RuleText{"unsafe-fp-flags",
             "Fast-math options reach HPL_dlamch.c, which measures the machine's precision.",
             "The compiler simplifies the probe away, so it hangs or finds an epsilon of 0, and every "
             "residual check fails. CCNOOPT exists to keep such flags from that file. "
             "Intel's icx uses fast-math unless told otherwise.",
             "Give CCNOOPT strict flags, such as -O0.",
             "Raising the threshold in HPL.dat, which makes the result meaningless."}};

void check_mpi_calls(Replay& replay, TreeBuild& tree, Findings& findings) {
  const Preprocessed& source = tree.probe();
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
  const Editor editor(replay);
  Finding finding{
      .rule = "removed-mpi-api",
      .stage = Stage::Compile,
      .message = sformat("this HPL calls {}, which this MPI no longer has", join(removed, " and ")),
      .span = editor.value_span("HPL_OPTS"),
      .symbols = removed,
      .files = {tree.datatype_source(), source.header("mpi.h")},
      .candidates = offer({{.summary = "add `-DHPL_NO_MPI_DATATYPE`, which leaves those calls out",
                            .edits = {editor.add_compile_flags({"-DHPL_NO_MPI_DATATYPE"}, "HPL_OPTS")}}})};
  if (still_declared) {
    finding.severity = Severity::Note;
    finding.message = sformat("this HPL calls {}; this MPI still has them, but a default Open MPI 4 does not",
                              join(removed, " and "));
    finding.advice = "-DHPL_NO_MPI_DATATYPE leaves those calls out";
  }
  findings.push_back(std::move(finding));
}

void check_precision_probe(Replay& replay, TreeBuild& tree, Findings& findings) {
  const Command& command = tree.compile_unoptimised();
  const bool intel = matches_any("icx icpx", base_name(tree.probe().driver.command.tool.text));
  bool optimises = intel;
  bool unsafe = intel;
  const Argument* cause = nullptr;
  for (const Argument& argument : command.arguments) {
    if (argument.text.starts_with("-O")) optimises = argument.text != "-O0";
    if (matches_any("-fno-fast-math -fno-unsafe-math-optimizations -fp-model=precise -fp-model=strict "
                    "-ffp-model=precise -ffp-model=strict",
                    argument.text)) {
      unsafe = false;
    }
    if (!matches_any("-ffast-math -Ofast -funsafe-math-optimizations -fp-model=fast* -ffp-model=fast",
                     argument.text)) {
      continue;
    }
    unsafe = true;
    cause = &argument;
  }
  if (!optimises || !unsafe) return;
  const Editor editor(replay);
  findings.push_back(
      {.rule = "unsafe-fp-flags",
       .stage = Stage::Run,
       .message = sformat("{} reaches HPL's probe of the machine's precision",
                          cause != nullptr ? "`" + cause->text + "`" : "icx's default fast-math"),
       .span = editor.value_span("CCNOOPT"),
       .label = "HPL_dlamch.c is compiled with these",
       .notes = {"xhpl would hang at its start, or fail every residual check"},
       .candidates = offer({{.summary = "end CCNOOPT with `-O0 -fno-fast-math`",
                             .edits = {editor.append_to_variable("CCNOOPT", {"-O0", "-fno-fast-math"})}}})});
}

void check(Replay& replay, Findings& findings) {
  if (replay.tree() == nullptr) return;
  check_mpi_calls(replay, *replay.tree(), findings);
  check_precision_probe(replay, *replay.tree(), findings);
}

}  // namespace

extern const RuleFamily kCompileFlags{check, kTexts};

}  // namespace rules
