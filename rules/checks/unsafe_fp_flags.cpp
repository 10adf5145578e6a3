#include "rules/checks/checks.h"

namespace rules {

const Rule kUnsafeFpFlags{
    "unsafe-fp-flags", "Fast-math options reach HPL_dlamch.c, which measures the machine's precision.",
    "The compiler simplifies the probe away, so it hangs or finds an epsilon of 0, and every "
    "residual check fails. CCNOOPT exists to keep such flags from that file. "
    "Intel's icx uses fast-math unless told otherwise.",
    "Give CCNOOPT strict flags, such as -O0.",
    "Raising the threshold in HPL.dat, which makes the result meaningless."};

void check_precision_probe(Replay& replay, Findings& findings) {
  const CompileCommand* strict = find_first(replay.build().compiles(), [](const CompileCommand& compile) {
    return std::ranges::any_of(compile.sources, [](const std::string& source) {
      return base_name(source).starts_with("HPL_dlamch.");
    });
  });
  if (strict == nullptr) return;
  const Command& command = strict->command;
  const bool intel = matches_any("icx icpx", base_name(replay.compiler().command.tool.text));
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
  const Editor& editor = replay.editor();
  findings.push_back(
      {.rule = &kUnsafeFpFlags,
       .stage = Stage::Run,
       .message = sformat("{} reaches HPL's probe of the machine's precision",
                          cause != nullptr ? "`" + cause->text + "`" : "icx's default fast-math"),
       .span = editor.value_span(strict->flags_variable),
       .label = "HPL_dlamch.c is compiled with these",
       .notes = {"xhpl would hang at its start, or fail every residual check"},
       .candidates = offer({{.summary = sformat("end {} with `-O0 -fno-fast-math`", strict->flags_variable),
                             .edits = {editor.append_to(strict->flags_variable, "-O0 -fno-fast-math")}}})});
}

}  // namespace rules
