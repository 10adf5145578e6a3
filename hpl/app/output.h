// Where a report goes. Each write is flushed, so that a job that is killed keeps the results that it had.

#pragma once

#include <stdexcept>
#include <string>

#include "hpl/core/file.h"

namespace hpl {

/// Takes the cause from errno.
std::runtime_error file_error(const char* verb, const std::string& path);

class Output {
 public:
  /// Discards what is written.
  Output() = default;
  Output(std::FILE* stream, std::string name);
  explicit Output(const std::string& path);

  void write(const std::string& text) const;
  /// Ends a file with text that the next write replaces. A pipe cannot take text back, so it gets none.
  void end_for_now(const std::string& text) const;

 private:
  File file_;
  std::FILE* stream_ = nullptr;
  std::string name_;
};

}  // namespace hpl
