#include "linkcheck/driver/side_outputs.h"

#include <array>

namespace linkcheck {
namespace {

constexpr std::string_view kDriverOutputs =
    "-o* --output* -odir=* -M -M[MDG]* -M[FTQPJ]* -Mlist -Mkeep* --write-*dependencies "
    "--generate-*dependenc* "
    "--dependency-* -save-temps* --save-temps* -keep* --keep* -dump* -fdump-* -aux-info=* -fopt-info* "
    "-fprofile-note=* -fsave-optimization-record* -foptimization-record-* -ftime-trace* -fproc-stat-report* "
    "-fdiagnostics-format=*-file --serialize-diagnostics=* -time=* --time=* -qopt-report* -J* -module=*";

/// A tool that the driver hands options on to, and those of its options that write a file.
struct Stage {
  std::string_view prefixes;
  std::string_view outputs;
  std::string_view outputs_named_next;  ///< The word after one of these is its value.
};
constexpr auto kStages = std::to_array<Stage>({
    {"-Wp, -Xpreprocessor=", "-M* -o*", "-MD -MMD -M[FTQ] -o"},
    {"-Wa, -Xassembler=", "-a -a[cdghlmns=]* --MD=* -o*", "--MD -o"},
    {"-Xclang=", "-M[FTQP]*", "-dependency-file -dependency-dot -header-include-file -MT"},
    {"-Xcompiler= --compiler-options=", "-M* -save-temps* -fdump-* -fopt-info*", "-M[FTQ]"},
});

}  // namespace

std::vector<Argument> options_that_write_nothing(const Command& command) {
  std::vector<Argument> kept;
  bool value_follows = false;  // It may come in the next argument: `-Xpreprocessor -MD -Xpreprocessor x.d`.
  for (const Argument& argument : command.arguments) {
    if (argument.kind != Argument::Kind::Option || matches_any(kDriverOutputs, argument.text)) continue;
    const std::string prefix = argument.text.substr(0, argument.text.find_first_of(",=") + 1);
    const Stage* stage =
        find_first(kStages, [&](const Stage& row) { return matches_any(row.prefixes, prefix); });
    if (stage == nullptr) {
      kept.push_back(argument);
      continue;
    }
    Strings options = split(argument.text.substr(prefix.size()), ',');
    const std::size_t removed = std::erase_if(options, [&](const std::string& option) {
      if (std::exchange(value_follows, false)) return true;
      value_follows = matches_any(stage->outputs_named_next, option);
      return value_follows || matches_any(stage->outputs, option);
    });
    if (options.empty()) continue;
    const std::string text = prefix + join(options, ",");
    kept.push_back(removed == 0 ? argument : Argument{argument.kind, text, {text}, argument.span});
  }
  return kept;
}

}  // namespace linkcheck
