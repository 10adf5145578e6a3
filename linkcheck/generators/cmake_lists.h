// The commands that a project's CMakeLists.txt files hold, as they are written. Nothing is evaluated.
#pragma once

#include <vector>

#include "linkcheck/support/source.h"

namespace linkcheck {

struct CMakeCall {
  Word name;        ///< In lower case.
  Words arguments;  ///< Split at blanks and semicolons, even within quotes.
};

std::vector<CMakeCall> read_cmake_calls(const Sources& lists);

}  // namespace linkcheck
