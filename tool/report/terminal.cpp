#include "tool/report/terminal.h"

#include <unistd.h>

#include <bit>
#include <cstring>

#include "linkcheck/support/error.h"
#include "linkcheck/support/process.h"

namespace tool {

using namespace linkcheck;

namespace {

/// The bytes in the first character; 0 if that is not UTF-8, is a control character or is barred from XML.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return (lead >= ' ' && lead <= '~') || lead == '\t' ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xC0) != 0x80) return 0;
    code = code << 6 | (c & 0x3F);
  }
  const bool allowed = length == 2   ? code >= 0xA0
                       : length == 3 ? (code >= 0x800 && code < 0xD800) || (code >= 0xE000 && code < 0xFFFE)
                                     : code >= 0x10000 && code <= 0x10FFFF;
  return allowed ? length : 0;
}

}  // namespace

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
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    shown += length > 0 ? std::string(text.substr(0, length))
                        : sformat("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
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
