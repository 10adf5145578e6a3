#include "tool/render/terminal.h"

#include <unistd.h>

#include <cstring>

#include "linkcheck/support/error.h"
#include "linkcheck/support/process.h"

namespace tool {

using namespace linkcheck;

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0) return;
  throw_if_interrupted();
  throw Error(sformat("cannot write the output: {}", strerror(errno)));
}

bool uses_colour(std::FILE* stream) {
  const Environment environment = Environment::of_this_process();
  return isatty(fileno(stream)) != 0 && environment.get("NO_COLOR").empty() &&
         environment.get("TERM") != "dumb";
}

std::string printable(std::string_view text) {
  constexpr unsigned char kDelete = 0x7f;
  std::string shown;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    shown += (code < ' ' && c != '\t') || code == kDelete ? sformat("\\x{:02x}", code) : std::string(1, c);
  }
  return shown;
}

void show_progress(std::string_view line, bool passing) {
  const bool overwrites = uses_colour(stderr);
  if (line.empty()) passing = true;
  if (line.empty() && !overwrites) return;
  print(stderr,
        sformat("{}{}{}", overwrites ? "\r\033[K" : "", printable(line), overwrites && passing ? "" : "\n"));
}

}  // namespace tool
