// What pasting does to a log.
#pragma once

#include <string>

#include "linkcheck/support/text.h"

namespace tests {

using namespace linkcheck;

/// As Spack shows a build log: numbered, and cut at a fixed width even in mid-word.
inline std::string wrapped_as_spack_does(const std::string& log) {
  constexpr std::size_t kWidth = 37;
  std::string wrapped;
  int number = 100;
  for (const std::string& line : split(log, '\n')) {
    wrapped += sformat("  >> {}    {}\n", number++, line.substr(0, kWidth));
    for (std::size_t at = kWidth; at < line.size(); at += kWidth) {
      wrapped += sformat("{:12}{}\n", "", line.substr(at, kWidth));
    }
  }
  return wrapped;
}

/// The log itself, then the same after each accident.
inline Strings pasted_forms(const std::string& log) {
  const std::string curly = replace_all(replace_all(log, "`", "\u2018"), "'", "\u2019");
  return {log,
          curly,
          replace_all(replace_all(log, "`", "\x91"), "'", "\x92"),
          replace_all(log, "`", ""),
          replace_all(replace_all(log, ">>>", ""), "<<<", ""),
          replace_all(log, "\n", " "),
          replace_all(replace_all(curly, "\n", " "), " -l", " \u2013l"),
          replace_all(replace_all(replace_all(log, ">", "&gt;"), "'", "&#39;"), "\n", "\r\n"),
          replace_all(log, "error", "\033[1;31merror\033[m\033[K"),
          "> " + replace_all(log, "\n", "\n> "),
          replace_all(log, ".so.", ". so."),
          wrapped_as_spack_does(log)};
}

}  // namespace tests
