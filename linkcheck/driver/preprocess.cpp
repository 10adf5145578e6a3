#include "linkcheck/driver/preprocess.h"

#include <unistd.h>

#include "linkcheck/driver/side_outputs.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kNotForPreprocessing = "-c -l* -L*";

void read_directive(std::string_view line, Preprocessed& result) {
  const std::string_view rest = line.substr(line.find(' ') + 1);
  const std::string name(rest.substr(0, rest.find_first_of(" (")));
  if (line.starts_with("#define ")) result.macros[name] = trim(rest.substr(name.size()));
  if (line.starts_with("#undef ")) result.macros.erase(name);
}

/// A line marker names its file as a C string does. Clang writes bytes outside ASCII in octal.
std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '\\' && matches_any("[0-3][0-7][0-7]", text.substr(at + 1, 3))) {
      c = static_cast<char>(std::stoi(std::string(text.substr(at + 1, 3)), nullptr, 8));
      at += 3;
    } else if (c == '\\' && at + 1 < text.size()) {
      c = text[++at];
    }
    plain += c;
  }
  return plain;
}

void read_output(std::string_view output, const std::string& source, const std::string& folder,
                 Preprocessed& result) {
  bool in_source = false;
  int number = 0;
  while (!output.empty()) {
    const std::string_view line = output.substr(0, output.find('\n'));
    output.remove_prefix(std::min(output.size(), line.size() + 1));
    if (line.size() > 2 && line.starts_with("# ") && is_digit(line[2])) {
      const std::size_t open = line.find('"') + 1;
      const std::string file = unescape(line.substr(open, line.rfind('"') - open));
      if (line.substr(line.rfind('"') + 1).starts_with(" 1"))
        result.headers.push_back(join_path(folder, file));
      in_source = base_name(file) == base_name(source);
      number = static_cast<int>(leading_number(line.substr(2)));
      continue;
    }
    if (line.starts_with('#')) {
      read_directive(line, result);
    } else if (in_source && !trim(line).empty()) {
      result.code.push_back({number, std::string(line)});
    }
    ++number;
  }
}

void read_defines(const Command& command, Preprocessed& result) {
  for (const Argument* argument : command.matching("-D* -U*")) {
    const std::string body = argument->text.substr(2);
    const std::size_t equals = body.find('=');
    if (argument->text[1] == 'U') {
      result.macros.erase(body);
    } else {
      result.macros[body.substr(0, equals)] = equals == std::string::npos ? "1" : body.substr(equals + 1);
    }
  }
}

}  // namespace

std::string find_missing_header(const std::string& errors) {
  for (const std::string& line : split(errors, '\n')) {
    const std::string_view gcc = between(line, "fatal error: ", ": No such file");
    const std::string_view clang = between(line, "fatal error: '", "' file not found");
    if (!gcc.empty() || !clang.empty()) return std::string(gcc.empty() ? clang : gcc);
  }
  return {};
}

std::string Preprocessed::macro(std::string_view name) const {
  const auto found = macros.find(name);
  return found == macros.end() ? std::string() : found->second;
}

std::string Preprocessed::header(std::string_view name) const {
  const std::string* path =
      find_first(headers, [&](const std::string& candidate) { return base_name(candidate) == name; });
  return path != nullptr ? *path : std::string();
}

Preprocessed preprocess(Toolchain& toolchain, const Command& compiler, const std::string& source) {
  Preprocessed result{.driver = toolchain.unwrap(compiler)};
  Command command = result.driver.command;
  const Dialect dialect = dialect_of(command.tool.text);
  if (result.driver.tool_exists && (dialect == Dialect::Gcc || dialect == Dialect::Nvcc)) {
    command.arguments = options_that_write_nothing(command);
    // The fewer the flags, the more often an edited command is a question that has been answered.
    std::erase_if(command.arguments, [](const Argument& argument) {
      const bool dead_include =
          argument.text.starts_with("-I/") && access(argument.text.c_str() + 2, F_OK) != 0;
      return dead_include || matches_any(kNotForPreprocessing, argument.text);
    });
    Strings extra = dialect == Dialect::Gcc ? Strings{"-E", "-dD"} : Strings{"-E", "-Xcompiler", "-dD"};
    // MPI's C++ bindings would pull in half the standard library.
    append(extra, {"-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"});
    const bool header_only = source.starts_with('<');
    append(extra, header_only
                      ? Strings{"-include", std::string(between(source, "<", ">")), "-x", "c", "/dev/null"}
                      : Strings{source});
    const Outcome& answer = toolchain.ask_driver(command, extra, result.rejected);
    result.missing_header = find_missing_header(answer.errors);
    result.complete = answer.status == 0;
    if (result.complete) read_output(answer.output, source, command.folder, result);
  }
  if (!result.complete) read_defines(command, result);
  return result;
}

}  // namespace linkcheck
