#include "linkcheck/driver/dry_run.h"

#include <deque>
#include <filesystem>
#include <fstream>
#include <unordered_map>

#include "linkcheck/driver/compile.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kPlaceholder = "hpl-doctor-inputs-";

/// Each run of input files is shown to the driver as one empty object: some need not exist yet, and there
/// may be more than fit on a command line.
struct HiddenInputs {
  Command command;
  std::vector<Words> runs;
};

HiddenInputs hide_inputs(Toolchain& toolchain, const Command& command) {
  HiddenInputs hidden{{command.tool, {}, command.folder, command.environment}, {}};
  bool in_run = false;
  for (const Argument& argument : command.arguments) {
    const bool input = argument.kind != Argument::Kind::Option;
    if (!input && !matches_any("-xc -xc++ -xcu -xf* -xassembler* -xnone", argument.text))
      hidden.command.arguments.push_back(argument);
    if (input && !in_run) {
      const std::string name = sformat("{}{}.o", kPlaceholder, hidden.runs.size());
      const std::string path = toolchain.scratch_path(std::string(kPlaceholder), name);
      if (!std::ofstream(path)) throw Error(sformat("cannot write {}", path));
      hidden.command.arguments.push_back({Argument::Kind::Input, path, {path}, {}});
      hidden.runs.emplace_back();
    }
    if (input) hidden.runs.back().push_back({argument.text, argument.span});
    in_run = input;
  }
  return hidden;
}

/// What the user's argument turns into on the linker's line.
Strings linker_words_of(const Argument& argument) {
  for (const std::string_view prefix : {"-Wl,", "-Xlinker=", "--linker-options="}) {
    if (argument.text.starts_with(prefix)) return split(argument.text.substr(prefix.size()), ',');
  }
  return {argument.text};
}

/// Puts the inputs back, and gives each word the origin of the user's word that it came from.
Words restore_origins(const Strings& line, const Command& command, const std::vector<Words>& runs) {
  std::unordered_map<std::string, std::deque<Span>> origins;
  for (const Argument& argument : command.arguments) {
    if (argument.kind != Argument::Kind::Option) continue;
    for (const std::string& word : linker_words_of(argument)) origins[word].push_back(argument.span);
  }
  Words words;
  for (const std::string& text : line) {
    if (const std::string name = base_name(text); name.starts_with(kPlaceholder)) {
      append(words, runs.at(static_cast<std::size_t>(leading_number(name.substr(kPlaceholder.size())))));
      continue;
    }
    std::deque<Span>& spans = origins[text];
    words.push_back({text, spans.empty() ? Span() : spans.front()});
    if (!spans.empty()) spans.pop_front();
  }
  return words;
}

/// The last command of a dry run that starts a linker, from the linker on.
Strings find_linker_line(const std::string& printed) {
  Strings found;
  for (const std::string& line : split(replace_all(printed, "\\\n", " "), '\n')) {
    const Strings words = split_quoted(line);
    // NVHPC starts the linker through a program of its own.
    const auto last = !words.empty() && base_name(words[0]) == "acclnk"
                          ? words.end()
                          : words.begin() + (words.empty() ? 0 : 1);
    const auto linker = std::find_if(words.begin(), last, [](const std::string& word) {
      return !word.starts_with('-') && dialect_of(word) == Dialect::Linker;
    });
    if (linker != last) found.assign(linker, words.end());
  }
  return found;
}

/// collect2 looks in the compiler's own folders, then on PATH.
std::string locate_linker(const Strings& line, const std::string& printed, const Command& command) {
  std::string name = line[0];
  if (base_name(name) == "collect2") {
    name = "ld";
    for (const std::string& word : line) {
      if (word.starts_with("-fuse-ld=")) name = "ld." + word.substr(word.find('=') + 1);
    }
    Environment own;
    own.set("PATH", std::string(between(printed, "\nCOMPILER_PATH=", "\n")));
    if (const auto path = find_program(name, own)) return *path;
  }
  return find_program(name, command.environment).value_or(name);
}

/// nvcc's dry run ends with a host compiler's link command.
std::optional<Command> host_command_of_nvcc(const std::string& printed, const Command& nvcc) {
  for (const std::string& line : split(printed, '\n')) {
    if (!line.starts_with("#$ ") || !line.contains(kPlaceholder)) continue;
    Strings words = split_quoted(line.substr(3));
    if (matches_any("nvlink fatbinary rm", base_name(words[0]))) continue;
    std::erase_if(words, [](const std::string& word) { return word.ends_with("_dlink.o"); });
    return Command::parse(words_from_nowhere(words), nvcc.folder, nvcc.environment);
  }
  return std::nullopt;
}

class DryRunner {
 public:
  DryRunner(Toolchain& toolchain, const Command& command) : toolchain_(toolchain) {
    result_.driver = toolchain.unwrap(command);
  }

  DryRun run() {
    const Command& command = result_.driver.command;
    const Dialect dialect = dialect_of(command.tool.text);
    if (dialect == Dialect::Linker) return run_linker_directly(command);
    if (command.stops_before_link()) throw Error("this command does not link: it stops after compiling");

    HiddenInputs hidden = hide_inputs(toolchain_, command);
    Strings line;
    if (!result_.driver.tool_exists) {
      result_.literal_reason = sformat("`{}` cannot be run", command.tool.text);
    } else if (dialect == Dialect::Unknown) {
      result_.literal_reason =
          sformat("`{}` is not a compiler that can be asked for a dry run", command.tool.text);
    } else {
      line = ask(hidden.command);
    }
    if (line.empty()) line = literal_line(hidden.command);
    compile_sources(hidden.runs);
    result_.linker_arguments = restore_origins(line, command, hidden.runs);
    return std::move(result_);
  }

 private:
  DryRun run_linker_directly(const Command& command) {
    result_.linker =
        find_program(command.tool.text, command.environment, command.folder).value_or(command.tool.text);
    for (const Argument& argument : command.arguments) {
      for (const std::string& word : argument.words)
        result_.linker_arguments.push_back({word, argument.span});
    }
    return std::move(result_);
  }

  /// The linker's arguments; none if the driver did not show them.
  Strings ask(Command& command) {
    const Dialect dialect = dialect_of(command.tool.text);
    const Outcome& answer =
        toolchain_.ask_driver(command, {dialect == Dialect::Gcc ? "-###" : "-dryrun"}, result_.rejected);
    const std::string printed = answer.errors + answer.output;
    if (dialect == Dialect::Nvcc) {
      result_.links_device_code = printed.contains("nvlink ");
      if (const std::optional<Command> host = host_command_of_nvcc(printed, command)) {
        Unwrapped inner = toolchain_.unwrap(*host);
        return ask(inner.command);
      }
    }
    Strings line = find_linker_line(printed);
    if (line.empty() || answer.status != 0) {
      result_.literal_reason =
          sformat("`{}` showed no link step: {}", command.tool.text, first_complaint(answer));
      return {};
    }
    result_.linker = locate_linker(line, printed, command);
    line.erase(line.begin());
    return line;
  }

  /// The user's inputs and linker options, amid what this machine's `cc` would add.
  Strings literal_line(const Command& command) {
    Command plain = command;
    plain.tool = {"cc", {}};
    std::erase_if(plain.arguments, [](const Argument& argument) {
      return argument.kind == Argument::Kind::Option &&
             !matches_any("-l* -L* -Wl,* -Xlinker=* -o?* -shared -static -no-pie -m32 -m64 -fopenmp -pthread",
                          argument.text);
    });
    const std::string reason = result_.literal_reason;
    Strings line = ask(plain);
    result_.literal_reason = reason;
    if (!line.empty()) return line;
    result_.linker = "ld";
    for (const Argument& argument : plain.arguments) append(line, linker_words_of(argument));
    line.emplace_back("-lc");
    return line;
  }

  void compile_sources(std::vector<Words>& runs) {
    Command command = result_.driver.command;
    for (const Rejection& rejection : result_.rejected) {
      std::erase_if(command.arguments,
                    [&](const Argument& argument) { return argument.text == rejection.argument.text; });
    }
    if (result_.literal_reason.empty()) compile_ahead(toolchain_, {command});
    std::unordered_map<std::string, std::string> objects;
    for (const Argument& argument : command.arguments) {
      const std::string& source = argument.text;
      if (argument.kind != Argument::Kind::Source ||
          !std::filesystem::exists(join_path(command.folder, source))) {
        continue;
      }
      if (!result_.literal_reason.empty())
        throw Error(sformat("cannot compile {}: {}", source, result_.literal_reason));
      objects[source] = compile_into_scratch(toolchain_, command, source);
    }
    for (Words& run : runs) {
      for (Word& word : run) {
        if (const auto object = objects.find(word.text); object != objects.end()) word.text = object->second;
      }
    }
  }

  Toolchain& toolchain_;
  DryRun result_;
};

}  // namespace

DryRun dry_run(Toolchain& toolchain, const Command& command) { return DryRunner(toolchain, command).run(); }

}  // namespace linkcheck
