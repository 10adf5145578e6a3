#include "linkcheck/make/step.h"

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

bool is_archiver(const std::string& word) { return matches_any("ar *[-/]ar xiar", word); }

}  // namespace

bool is_build_tool(const std::string& word) {
  return dialect_of(word) != Dialect::Unknown || is_archiver(word);
}

std::optional<MakeStep::Kind> kind_of(const Command& command, bool is_compiler) {
  if (is_archiver(command.tool.text)) return MakeStep::Kind::Archive;
  if (!is_compiler && !is_build_tool(command.tool.text)) return std::nullopt;
  if (command.has("-c -dc -dlink")) return MakeStep::Kind::Compile;
  const bool has_inputs = std::ranges::any_of(
      command.arguments, [](const Argument& argument) { return argument.kind != Argument::Kind::Option; });
  return has_inputs && !command.stops_before_link() ? std::optional(MakeStep::Kind::Link) : std::nullopt;
}

std::string object_of(const Command& command, const std::string& source) {
  const std::string name = base_name(source);
  return command.output().value_or(name.substr(0, name.rfind('.')) + ".o");
}

std::string output_of(MakeStep::Kind kind, const Command& command) {
  if (kind == MakeStep::Kind::Archive) return command.words().size() > 2 ? command.words()[2] : "";
  const Strings sources = command.sources();
  return kind == MakeStep::Kind::Compile && !sources.empty() ? object_of(command, sources[0])
                                                             : command.output().value_or("a.out");
}

}  // namespace linkcheck
