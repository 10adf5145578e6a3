// configure and CMake learn about a system by compiling small programs, many of which are meant to fail.
// Their config.log and CMakeError.log are therefore full of errors that mean nothing.
#pragma once

#include <vector>

#include "linkcheck/log/log_text.h"

namespace linkcheck {

struct ConfigureProbes {
  /// The log without the probes that did not stop the configuration, in order.
  std::vector<LogRange> rest;
  /// The probe after which configure gave up, which is part of `rest`. It is empty if there is none.
  LogRange fatal;
};

ConfigureProbes find_configure_probes(const LogText& log);

}  // namespace linkcheck
