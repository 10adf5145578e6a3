#include "linkcheck/driver/compile.h"

#include "linkcheck/driver/side_outputs.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/parallel.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kOnlyForLinking = "-l* -L* -Wl,* -Xlinker=* -shared";

}  // namespace

std::string compile_into_scratch(Toolchain& toolchain, const Command& command, const std::string& source) {
  Strings words{command.tool.text};
  if (is_fortran_source(source)) {
    const std::string modules = folder_of(toolchain.scratch_path("modules", "module"));
    const Dialect dialect = dialect_of(toolchain.unwrap(command).command.tool.text);
    append(words, {dialect == Dialect::Gcc ? "-J" : "-module", modules, "-I" + modules});
  }
  // The user's folder of modules is still read.
  for (const Argument* folder : command.matching("-J* -module=*"))
    words.push_back("-I" + (folder->text[1] == 'J' ? folder->text.substr(2) : folder->words.back()));
  for (const Argument& option : options_that_write_nothing(command)) {
    if (!matches_any(kOnlyForLinking, option.text)) append(words, option.words);
  }
  if (!command.has("-c -dc")) words.emplace_back("-c");
  words.push_back(source);

  // Named after the source, which is what reports should show.
  const std::string object =
      toolchain.scratch_path(command.folder + ' ' + join(words), base_name(source) + ".o");
  append(words, {"-o", object});
  const Outcome& answer = toolchain.ask_compiler(words, command, kCompileTimeLimit);
  if (answer.status == 0) return object;
  throw Error(
      sformat("{} does not compile, so there is no link to check: {}", source, first_complaint(answer)));
}

void compile_ahead(Toolchain& toolchain, const std::vector<Command>& commands) {
  std::vector<std::pair<const Command*, std::string>> jobs;
  for (const Command& command : commands) {
    for (const Argument& argument : command.arguments) {
      if (argument.kind == Argument::Kind::Source && !is_fortran_source(argument.text)) {
        jobs.emplace_back(&command, argument.text);
      }
    }
  }
  try {
    in_parallel(jobs.size(), [&](std::size_t index, std::size_t /*worker*/) {
      compile_into_scratch(toolchain, *jobs[index].first, jobs[index].second);
    });
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the toolchain remembers the failure.
  }
}

}  // namespace linkcheck
