#include "linkcheck/log/configure_probes.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

/// Where the parts of one config.log are. Its own lines read `configure:1234: checking for ...`.
struct ConfigLog {
  std::size_t first_probe = std::string::npos;
  std::size_t last_probe = std::string::npos;
  LogRange error;  ///< From the first word of the fatal error to the dump of variables that follows it.
  std::size_t exit = std::string::npos;
};

/// Reads the first config.log at or after `from`.
ConfigLog read_config_log(const LogText& log, std::size_t from) {
  constexpr std::string_view kPrefix = "configure:";
  constexpr std::size_t kLongestError = 1000;
  const std::string_view text = log.text();
  ConfigLog found;
  for (std::size_t at = find_text(text, kPrefix, from); at != std::string::npos;
       at = find_text(text, kPrefix, at + 1)) {
    const LogRange next = log.after({at, at + kPrefix.size()});
    if (found.first_probe != std::string::npos && log.text_of(next) == "exit") {
      found.exit = at;
      break;
    }
    if (found.error || !next || !is_digit(text[next.begin])) continue;
    const std::string_view verb = log.text_of(log.after(next));
    if (verb == "checking") {
      found.first_probe = std::min(found.first_probe, at);
      found.last_probe = at;
    } else if (verb == "error" && found.first_probe != std::string::npos) {
      const std::string_view error = text.substr(at, kLongestError);
      found.error = {at, at + std::min(error.find("## --"), error.size())};
    }
  }
  return found;
}

/// CMakeError.log holds only probes, so all that follows one is skipped, up to an error of CMake's own.
void keep_without_cmake_probes(const LogText& log, LogRange range, std::vector<LogRange>& kept) {
  const std::string_view text = log.text().substr(0, range.end);
  while (range.begin < range.end) {
    const std::size_t probe = find_text(text, "failed with the following output", range.begin);
    kept.push_back({range.begin, std::min(probe, range.end)});
    range.begin = probe == std::string::npos ? std::string::npos : find_text(text, "CMake Error", probe);
  }
}

}  // namespace

ConfigureProbes find_configure_probes(const LogText& log) {
  const std::size_t size = log.text().size();
  ConfigureProbes probes;
  for (std::size_t from = 0; from < size;) {
    const ConfigLog config = read_config_log(log, from);
    // Someone who pastes a single probe is asking about that probe.
    const bool lone_probe =
        config.first_probe == config.last_probe && !config.error && config.exit == std::string::npos;
    keep_without_cmake_probes(log, {from, lone_probe ? size : config.first_probe}, probes.rest);
    if (config.error) {
      probes.fatal = {config.last_probe, config.error.begin};
      probes.rest.push_back({config.last_probe, std::min(config.error.end, config.exit)});
    }
    from = config.exit;
  }
  return probes;
}

}  // namespace linkcheck
