// Just enough of C to tell which functions a file defines and which it calls.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/driver/preprocess.h"

namespace linkcheck {

struct CallInSource {
  std::string function;
  std::string first_string;  ///< The first string literal among its arguments.
  int line = 0;
};

struct SourceOutline {
  Strings definitions;  ///< Of functions that are not static.
  std::vector<CallInSource> calls;
};

SourceOutline outline(const std::vector<Preprocessed::Line>& code);

}  // namespace linkcheck
