#include "linkcheck/driver/compile.h"

#include "linkcheck/support/error.h"
#include "linkcheck/support/parallel.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// Options that only a link needs, or that would leave files behind.
constexpr std::string_view kNotForCompiling =
    "-o* -l* -L* -Wl,* -Xlinker=* -shared -M -M[MD]* -M[FTQP]* -save-temps* -keep --keep* -J* -module=*";
constexpr std::chrono::seconds kCompileTimeLimit{600};

}  // namespace

std::string compile_into_scratch(Toolchain& toolchain, const Command& command, const std::string& source) {
  Strings words{command.tool.text};
  if (is_fortran_source(source)) {
    const std::string modules = folder_of(toolchain.scratch_path("modules", "module"));
    const Dialect dialect = dialect_of(toolchain.unwrap(command).command.tool.text);
    append(words, {dialect == Dialect::Gcc ? "-J" : "-module", modules, "-I" + modules});
  }
  for (const Argument& argument : command.arguments) {
    // The user's folder of modules is still read.
    if (argument.text.starts_with("-J")) words.push_back("-I" + argument.text.substr(2));
    if (argument.text.starts_with("-module=")) words.push_back("-I" + argument.words.back());
    if (argument.kind == Argument::Kind::Option && !matches_any(kNotForCompiling, argument.text))
      append(words, argument.words);
  }
  if (!command.has("-c -dc")) words.emplace_back("-c");
  words.push_back(source);

  // Named after the source, which is what reports should show.
  const std::string object =
      toolchain.scratch_path(command.folder + ' ' + join(words), base_name(source) + ".o");
  append(words, {"-o", object});
  const Outcome& answer = toolchain.ask(words, command, kCompileTimeLimit);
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
