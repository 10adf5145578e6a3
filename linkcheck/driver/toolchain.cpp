#include "linkcheck/driver/toolchain.h"

#include <filesystem>

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/confinement.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWrapperOptions =
    "-cc=* -cxx=* -fc=* -f77=* -f90=* -config=* -profile=* -static[-_]mpi -mt_mpi -nocompchk -ilp64 "
    "-link_mpi=*";
/// Each of these makes a compiler write the file that it names.
constexpr std::string_view kOutputVariables =
    "DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES CC_PRINT_OPTIONS_FILE CC_PRINT_HEADERS_FILE "
    "CC_LOG_DIAGNOSTICS_FILE";
constexpr std::string_view kComplaints =
    "*unrecognized* *unrecognised* *nknown*argument* *nknown*option* *nknown*switch* *nsupported* "
    "*bad*value* "
    "*invalid* *not*defined*for*option* *not*recognized* *nknown*target* *nknown*value* *not*supported*";

/// The argument that an error message complains of. Each compiler words it differently, but all quote the
/// flag or its value.
const Argument* blamed_argument(const std::string& message, const std::vector<Argument>& arguments) {
  Strings quoted;
  const Strings parts = split(message, '\'');
  for (std::size_t i = 1; i < parts.size(); i += 2)
    quoted.push_back(replace_all(parts[i], "compute_", "sm_"));
  if (quoted.empty()) quoted = split_blanks(message);
  if (const std::string_view language = between(message, "language ", " not recognized"); !language.empty()) {
    quoted = {"-x" + std::string(language)};
  }
  for (const std::string& part : quoted) {
    const Argument* found = find_first(arguments, [&](const Argument& argument) {
      if (argument.kind != Argument::Kind::Option) return false;
      const std::string text = replace_all(argument.text, "compute_", "sm_");
      if (text == part || argument.words[0] == part) return true;
      // GCC takes a few letters for options with a value, and quotes only the letter of -R/dir or -hfp3.
      if (matches_any("-[Rh]", part) && text.starts_with(part)) return true;
      return text.ends_with("=" + part) || text.contains("=" + part + ",") ||
             text.contains("," + part + ",") || text.ends_with("," + part);
    });
    if (found != nullptr) return found;
  }
  return nullptr;
}

}  // namespace

Dialect dialect_of(const std::string& tool) {
  const std::string name = base_name(tool);
  if (matches_any("ld ld.* *-ld *-ld.* gold mold collect2", name)) return Dialect::Linker;
  if (matches_any("nvcc nvcc-*", name)) return Dialect::Nvcc;
  if (matches_any("mpi*cc* mpi*CC* mpic++* mpicxx* mpif* mpii* mpig* mpixl* mpipg*", name))
    return Dialect::MpiWrapper;
  if (matches_any("nvc nvc++ nvfortran pgcc pgc++ pgCC pgf*", name)) return Dialect::Nvhpc;
  if (matches_any("icc icpc ifort ifx", name)) return Dialect::ClassicIntel;
  // Cray's cc, CC and ftn, and wrappers such as h5cc, pass -### on to the compiler behind them.
  if (matches_any("*cc *cc-[0-9]* *++ *++-[0-9]* *clang* *fortran* *flang* icx icpx CC ftn [fg]77 [fg]95 c89 "
                  "c99 h5*c",
                  name)) {
    return Dialect::Gcc;
  }
  return Dialect::Unknown;
}

std::string first_complaint(const Outcome& answer) {
  const Strings lines = split(answer.errors, '\n');
  const std::string* line = find_first(
      lines, [](const std::string& text) { return matches_any("*error:* *Error:* *fatal*:*", text); });
  return line != nullptr ? *line : std::string(trim(lines.front()));
}

const Outcome& Toolchain::ask(const Strings& arguments, const Command& context) {
  return answer_once(arguments, context, linkcheck::ask);
}

const Outcome& Toolchain::ask_compiler(const Strings& arguments, const Command& context,
                                       std::chrono::seconds time_limit) {
  return answer_once(arguments, context, [&](Invocation invocation) {
    const std::string temporary = folder_of(scratch_path("temporary files", "name"));
    invocation.time_limit = time_limit;
    invocation.environment.set("TMPDIR", temporary);
    invocation.environment.set("CCACHE_DISABLE", "1");
    for (const std::string& name : split_blanks(kOutputVariables)) invocation.environment.unset(name);
    return confined_to(folder_of(temporary), [&] { return linkcheck::ask(invocation); });
  });
}

const Outcome& Toolchain::answer_once(const Strings& arguments, const Command& context,
                                      const std::function<Outcome(const Invocation&)>& start) {
  Strings key = arguments;
  key.push_back(context.folder);
  for (const auto& [name, value] : context.environment.variables()) key.push_back(name + '=' + value);
  std::unique_lock lock(guard_);
  if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
  lock.unlock();

  Invocation invocation{arguments, working_folder(context.folder), context.environment};
  invocation.environment.set("LC_ALL", "C");  // We read the messages.
  Outcome answer = start(invocation);
  lock.lock();
  return answers_.try_emplace(std::move(key), std::move(answer)).first->second;
}

Unwrapped Toolchain::unwrap(const Command& command) {
  const auto locate = [&](const std::string& tool) {
    return find_program(tool, command.environment, working_folder(command.folder));
  };
  const std::optional<std::string> path = locate(command.tool.text);
  Unwrapped result{.command = command, .tool_exists = path.has_value()};
  if (!path || dialect_of(command.tool.text) != Dialect::MpiWrapper) return result;

  // A wrapper adds the same words to any command, so one answer serves every later edit of this one.
  const std::string placeholder = "hpl-doctor-arguments.o";
  Strings question{*path, "-show"};
  if (command.has("-static")) question.emplace_back("-static");
  std::vector<Argument> passed_on;
  for (const Argument& argument : command.arguments) {
    if (matches_any(kWrapperOptions, argument.text)) {
      question.push_back(argument.text);
    } else {
      passed_on.push_back(argument);
    }
  }
  question.push_back(placeholder);
  const Outcome& answer = ask(question, Command::context({}, command.environment));
  const Strings shown = split_quoted(answer.output);
  result.wrapper = *path;
  if (answer.status != 0 || !contains(shown, placeholder) || shown[0].starts_with('-') ||
      shown[0] == placeholder) {
    result.wrapper_failure = answer.errors.empty() ? "it names no compiler"
                                                   : join(split_blanks(replace_all(answer.errors, "--", "")));
    result.tool_exists = false;
    return result;
  }

  const Command inner = Command::parse(words_from_nowhere(shown), command.folder, command.environment);
  result.command.tool.text = inner.tool.text;
  result.command.arguments.clear();
  for (const Argument& argument : inner.arguments) {
    if (argument.text == placeholder) {
      append(result.command.arguments, passed_on);
      continue;
    }
    // An option that only another MPI's wrapper knows comes back, and is still the user's word.
    const Argument* own =
        matches_any(kWrapperOptions, argument.text)
            ? find_first(command.arguments, [&](const Argument& a) { return a.text == argument.text; })
            : nullptr;
    result.command.arguments.push_back(own != nullptr ? *own : argument);
    result.wrapper_words.push_back(argument.text);
  }
  result.tool_exists = locate(inner.tool.text).has_value();
  if (!result.tool_exists)
    result.wrapper_failure = sformat("its compiler `{}` does not exist", inner.tool.text);
  return result;
}

const Outcome& Toolchain::ask_driver(Command& command, const Strings& extra, std::vector<Rejection>& rejected,
                                     std::chrono::seconds time_limit) {
  for (;;) {
    Strings words = command.words();
    append(words, extra);
    const Outcome& answer = ask_compiler(words, command, time_limit);
    const std::size_t before = rejected.size();
    for (const std::string& line : split(answer.errors, '\n')) {
      const std::string lower = to_lower(line);
      const std::size_t severity = std::min(lower.find("error"), lower.find("fatal"));
      // A diagnostic starts with the tool's name; the command lines of a dry run start with a blank or #.
      if (severity == std::string::npos || line[0] == ' ' || line[0] == '#' ||
          !matches_any(kComplaints, line)) {
        continue;
      }
      const Argument* argument = blamed_argument(line, command.arguments);
      if (argument == nullptr) continue;
      rejected.push_back({*argument, base_name(command.tool.text),
                          std::string(trim(line.substr(line.find(':', severity) + 1)))});
      command.arguments.erase(command.arguments.begin() + (argument - command.arguments.data()));
    }
    if (rejected.size() == before) return answer;
  }
}

std::string Toolchain::scratch_path(const std::string& key, std::string_view name) {
  const std::lock_guard lock(guard_);
  if (!scratch_) scratch_ = std::make_unique<ScratchFolder>();
  const std::string folder = join_path(scratch_->path(), std::to_string(scratch_paths_.size()));
  const auto [slot, is_new] = scratch_paths_.try_emplace(key, folder);
  if (is_new) fs::create_directory(folder);
  return join_path(slot->second, name);
}

void Toolchain::mirror_folder(const std::string& top, const std::string& folder) {
  if (mirrors_.contains(folder) || !is_inside(folder, top) || fs::is_directory(folder)) return;
  Mirror mirror{.top = top, .mirror_top = scratch_path(folder, "mirror")};
  fs::path real = top;
  fs::path copy = mirror.mirror_top;
  for (const fs::path& step : fs::path(folder).lexically_relative(top)) {
    fs::create_directory(copy);
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(real, absent)) {
      if (entry.path().filename() != step) fs::create_symlink(entry.path(), copy / entry.path().filename());
    }
    real /= step;
    copy /= step;
  }
  fs::create_directory(copy);
  mirror.path = copy;
  mirrors_[folder] = std::move(mirror);
}

std::string Toolchain::working_folder(const std::string& folder) const {
  const auto mirror = mirrors_.find(folder);
  return mirror == mirrors_.end() ? folder : mirror->second.path;
}

std::string Toolchain::run_shell(const std::string& script, const std::string& folder,
                                 const Environment& environment) {
  const std::string& output = ask({"/bin/sh", "-c", script}, Command::context(folder, environment)).output;
  const auto mirror = mirrors_.find(folder);
  return mirror == mirrors_.end() ? output
                                  : replace_all(output, mirror->second.mirror_top, mirror->second.top);
}

}  // namespace linkcheck
