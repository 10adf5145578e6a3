#include "linkcheck/log/logged_command.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// How far before a message its command may start.
constexpr std::size_t kLongestLookBack = std::size_t{64} << 10;
/// A tool's name may be another's argument, so its words are read again for the one before; but not without
/// end.
constexpr int kMostRereadings = 4;

enum class Reading { Wanted, OtherCommand, NoCommand };

struct CommandKind {
  bool (*is_tool)(const std::string& name);
  Reading (*read)(const Words& words, Command& into);
};

bool is_compiler(const std::string& name) {
  return !matches_any("lib* *.[ao] *.c *.c[cu] *.cpp *.[fF] *.[fF][09]?", name) &&
         dialect_of(name) != Dialect::Unknown;
}

Reading read_compile(const Words& words, Command& into) {
  into.arguments = parse_arguments(words);
  return into.has("-o?* -l?* -c") ? Reading::Wanted : Reading::NoCommand;
}

Reading read_link(const Words& words, Command& into) {
  const Reading reading = read_compile(words, into);
  return into.stops_before_link() ? Reading::OtherCommand : reading;
}

bool is_launcher(const std::string& name) { return matches_any("mpirun* mpiexec* prterun srun", name); }

Reading read_launch(const Words& words, Command& into) {
  for (const Word& word : words) into.arguments.push_back({.text = word.text, .words = {word.text}});
  // Launchers also start sentences with their own name: "mpirun noticed that ...".
  return !words.empty() && matches_any("-* */*", words[0].text) ? Reading::Wanted : Reading::NoCommand;
}

/// A tool's name also starts its messages, but there a colon follows it.
bool may_start_command(const LogText& log, LogRange word) {
  return !log.text_of(word).starts_with('-') && log.text().substr(word.end).starts_with(' ');
}

/// Up to the end of the line or, where lines were joined, up to the first word of a message.
Words arguments_after(const LogText& log, LogRange tool, std::size_t limit) {
  const std::string_view line = log.text_of({tool.end, limit});
  std::size_t end = line.find('\n');
  while (end != std::string_view::npos && end > 0 && line[end - 1] == '\\') end = line.find('\n', end + 1);
  Words words;
  for (std::string word : split_blanks(line.substr(0, end))) {
    if (word.ends_with(':') || word.contains(":(") || word.contains(".o:") || word == "&&") break;
    std::erase_if(word, [](char c) { return c == '"' || c == '*' || c == '`'; });
    if (!word.empty() && word != "\\") words.push_back({word, {}});
  }
  return words;
}

std::optional<LoggedCommand> command_before(const LogText& log, LogRange message, std::size_t floor,
                                            const CommandKind& kind) {
  floor = std::max(floor, message.begin - std::min(message.begin, kLongestLookBack));
  std::size_t limit = message.begin;
  int rereadings = 0;
  for (LogRange word = log.before(message); word && word.begin >= floor; word = log.before(word)) {
    if (!may_start_command(log, word)) continue;
    Command command{.tool = {base_name(log.text_of(word)), {}}};
    if (!kind.is_tool(command.tool.text) ||
        matches_any("-[LIo] -ccbin -rpath", log.text_of(log.before(word)))) {
      continue;
    }
    const Reading reading = kind.read(arguments_after(log, word, limit), command);
    if (reading == Reading::Wanted) return LoggedCommand{log.line_of(word.begin), std::move(command)};
    if (reading == Reading::OtherCommand || ++rereadings > kMostRereadings) {
      limit = word.begin;
      rereadings = 0;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<LoggedCommand> link_command_before(const LogText& log, LogRange message, std::size_t floor) {
  return command_before(log, message, floor, {is_compiler, read_link});
}

std::optional<LoggedCommand> compile_command_before(const LogText& log, LogRange message) {
  return command_before(log, message, 0, {is_compiler, read_compile});
}

std::optional<LoggedCommand> launch_command_before(const LogText& log, LogRange message) {
  return command_before(log, message, 0, {is_launcher, read_launch});
}

long ranks_asked_for(const Command& launch) {
  const Strings words = launch.words();
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (matches_any("-n -np --np --ntasks", word) && index + 1 < words.size()) {
      return leading_number(words[index + 1]);
    }
    if (matches_any("-n[0-9]* --ntasks=*", word)) {
      return leading_number(word.substr(std::min(word.find_first_of("0123456789"), word.size())));
    }
  }
  return 0;
}

}  // namespace linkcheck
