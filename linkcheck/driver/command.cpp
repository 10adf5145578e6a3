#include "linkcheck/driver/command.h"

#include <unistd.h>

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kJoinedToValue = "-o -L -l -I -D -U -x -u -z -T -e -B -J";
constexpr std::string_view kFollowedByValue =
    "-X[a-z]* -isystem -idirafter -iquote -isysroot -include -imacros -M[FTQJ] --sysroot -target --param "
    "-mllvm "
    "-module -fp-model -tp -rpath -arch -code -gencode -ccbin -std -cudart --cudart -rdc -maxrregcount "
    "--compiler-options --linker-options --compiler-bindir --gpu-architecture --gpu-code --generate-code "
    "--output-file --default-stream --threads -dumpdir -dumpbase -specs -aux-info --serialize-diagnostics "
    "-odir --output-directory -keep-dir --keep-dir";
constexpr std::string_view kSourceSuffixes =
    "c cc cpp cxx c++ C cu i ii s S f F for FOR f77 f9[05] F9[05] f0[38] F0[38] cuf";
constexpr std::string_view kPrefixCommands = "env ccache sccache distcc time nice";
constexpr int kResponseFileLimit = 1000;

bool is_assignment(const std::string& word) {
  const auto end = std::find_if_not(word.begin(), word.end(), is_identifier_char);
  return end != word.begin() && end != word.end() && *end == '=';
}

bool is_source(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot != std::string_view::npos && !path.ends_with(".o") &&
         matches_any(kSourceSuffixes, path.substr(dot + 1));
}

/// Both words of an option, if only blanks can lie between them.
Span joint_span(Span first, Span second) {
  constexpr std::uint32_t kWidestGap = 3;
  const bool adjacent = first && first.file == second.file && first.end <= second.begin &&
                        second.begin - first.end <= kWidestGap;
  return adjacent ? Span{first.file, first.begin, second.end} : second;
}

void expand_into(Words& expanded, const Words& words, const std::string& folder, int& files_left) {
  for (const Word& word : words) {
    const std::string path = word.text.starts_with('@') ? join_path(folder, word.text.substr(1)) : "";
    if (path.empty() || access(path.c_str(), R_OK) != 0) {
      expanded.push_back(word);
      continue;
    }
    if (--files_left < 0) throw Error(sformat("the response file {} includes itself", path));
    expand_into(expanded, words_from_nowhere(split_quoted(read_file(path))), folder, files_left);
  }
}

}  // namespace

Words expand_response_files(const Words& words, const std::string& folder) {
  Words expanded;
  int files_left = kResponseFileLimit;
  expand_into(expanded, words, folder, files_left);
  return expanded;
}

std::vector<Argument> parse_arguments(const Words& words) {
  std::vector<Argument> arguments;
  bool language_given = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    Argument argument{.text = words[i].text, .words = {words[i].text}, .span = words[i].span};
    if (!argument.text.starts_with('-')) {
      argument.kind =
          language_given || is_source(argument.text) ? Argument::Kind::Source : Argument::Kind::Input;
    } else if (const bool joined = matches_any(kJoinedToValue, argument.text);
               i + 1 < words.size() &&
               (joined || (!argument.text.contains('=') && matches_any(kFollowedByValue, argument.text)))) {
      const Word& value = words[++i];
      argument.text += (joined ? "" : "=") + value.text;
      argument.words.push_back(value.text);
      argument.option_span = argument.span;
      argument.span = joint_span(argument.span, value.span);
    }
    if (matches_any("-xc -xc++ -xcu -xf77* -xf95* -xassembler* -xnone", argument.text))
      language_given = argument.text != "-xnone";
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

bool is_fortran_source(std::string_view path) {
  return is_source(path) && matches_any("[fF]* cuf", path.substr(path.rfind('.') + 1));
}

Command Command::context(std::string folder, Environment environment) {
  Command command;
  command.folder = std::move(folder);
  command.environment = std::move(environment);
  return command;
}

Command Command::parse(const Words& words, std::string folder, Environment environment) {
  Command command = context(std::move(folder), std::move(environment));
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    if (is_assignment(word->text)) {
      command.environment.assign(word->text);
    } else if (!matches_any(kPrefixCommands, base_name(word->text))) {
      break;
    }
  }
  if (word == words.end()) return command;
  command.tool = *word;
  command.arguments = parse_arguments(expand_response_files(Words(word + 1, words.end()), command.folder));
  return command;
}

std::vector<const Argument*> Command::matching(std::string_view patterns) const {
  std::vector<const Argument*> found;
  for (const Argument& argument : arguments) {
    if (matches_any(patterns, argument.text)) found.push_back(&argument);
  }
  return found;
}

bool Command::stops_before_link() const {
  return has("-c --compile -S -E -M -MM -dc --device-c -dw -ptx -cubin -fatbin -dlink --device-link -lib");
}

std::optional<std::string> Command::output() const {
  std::optional<std::string> path;
  for (const Argument& argument : arguments) {
    // GCC takes -openmp for an output too, but nobody means that.
    if (argument.text.starts_with("-o") && argument.text != "-openmp") path = argument.text.substr(2);
  }
  return path;
}

Strings Command::sources() const {
  Strings paths;
  for (const Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::Source) paths.push_back(argument.text);
  }
  return paths;
}

Strings Command::words() const {
  Strings all{tool.text};
  for (const Argument& argument : arguments) append(all, argument.words);
  return all;
}

}  // namespace linkcheck
