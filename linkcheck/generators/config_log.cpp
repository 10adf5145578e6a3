#include "linkcheck/generators/config_log.h"

#include "linkcheck/shell/shell.h"

namespace linkcheck {
namespace {

/// Autoconf before 2.70 logs its arguments unquoted, so a word that starts no argument continues the last.
Strings arguments_in(std::string_view line) {
  Strings words;
  for (const std::string& word : split_quoted(line)) {
    const bool continues = words.size() > 1 && matches_any("[A-Za-z_]*=*", words.back()) &&
                           !matches_any("--* [A-Za-z_]*=*", word);
    if (continues) {
      words.back() += ' ' + word;
    } else {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

ConfigLog ConfigLog::parse(const std::string& text) {
  ConfigLog log;
  Probe probe;
  bool has_failed = false;
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    const std::string entry = matches_any("configure:[0-9]*", line) ? line.substr(line.find(' ') + 1) : "";
    if (line.starts_with("  $ ") && log.invocation.empty()) {
      log.invocation = arguments_in(line.substr(4));
      log.invocation_line = number;
    } else if (entry.starts_with("checking ")) {
      probe = {.question = entry};
    } else if (entry.contains(" conftest.") && entry.ends_with(">&5")) {
      probe.command = entry.substr(0, entry.rfind(' '));
      probe.line = number;
    } else if (entry.starts_with("$? = ") && !probe.command.empty()) {
      has_failed = entry != "$? = 0";
      if (has_failed) {
        log.last_failures.push_back(probe);
      } else {
        log.last_failures.clear();
      }
      probe.command.clear();
    } else if (line.starts_with('|') && has_failed) {
      log.last_failures.back().program += line.substr(1) + '\n';
    } else if (line.starts_with("LIBS='")) {
      log.libraries = trim(between(line, "'", "'"));
    }
    log.succeeded = log.succeeded || line == "configure: exit 0";
  }
  return log;
}

}  // namespace linkcheck
