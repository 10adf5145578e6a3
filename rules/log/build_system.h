// Which build system wrote a log, and so where its user has to make a change.
#pragma once

#include <string>
#include <string_view>

#include "linkcheck/log/log_text.h"

namespace rules {

struct BuildSystem {
  /// Texts that only its logs have, separated by `|`.
  std::string_view signs;
  /// Each of these ends a sentence of advice, and stands there for its own name in braces.
  std::string_view libraries;
  std::string_view link_flags;
  std::string_view include_flags;
  std::string_view compile_flags;
  std::string_view mpi_wrapper;
  /// The command that prints the link line, if the log usually does not.
  std::string_view verbose_build;

  std::string fill_in(std::string_view advice) const;
};

/// If the log does not say, the advice is about the command itself.
const BuildSystem& build_system_near(const linkcheck::LogText& log, linkcheck::LogRange place);

}  // namespace rules
