#include "hpl/app/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "hpl/core/format.h"

namespace hpl {

std::runtime_error file_error(const char* verb, const std::string& path) {
  return std::runtime_error(format("cannot %s %s: %s", verb, path.c_str(), std::strerror(errno)));
}

Output::Output(std::FILE* stream, std::string name) : stream_(stream), name_(std::move(name)) {}

Output::Output(const std::string& path)
    : file_(std::fopen(path.c_str(), "w")), stream_(file_.get()), name_(path) {
  if (!file_) throw file_error("write", path);
}

void Output::write(const std::string& text) const {
  if (stream_ && (std::fputs(text.c_str(), stream_) < 0 || std::fflush(stream_) != 0)) {
    throw file_error("write", name_);
  }
}

void Output::end_for_now(const std::string& text) const {
  const long end = stream_ ? std::ftell(stream_) : -1;
  if (end < 0 || ftruncate(fileno(stream_), end) != 0) return;
  write(text);
  std::fseek(stream_, end, SEEK_SET);
}

}  // namespace hpl
