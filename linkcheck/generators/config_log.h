// The record that an Autoconf configure script leaves in config.log.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/support/source.h"

namespace linkcheck {

struct ConfigLog {
  struct Probe {
    std::string question;  ///< Such as "checking for dgemm_ in OpenBLAS".
    std::string command;
    std::string program;
    int line = 0;
  };

  static ConfigLog parse(const std::string& text);

  Strings invocation;  ///< The script and its arguments.
  int invocation_line = 0;
  bool succeeded = false;
  std::string libraries;  ///< The value of LIBS at the end.
  /// The probes that failed after the last one that passed, which are the alternatives that were tried.
  std::vector<Probe> last_failures;
};

}  // namespace linkcheck
