// What the compiler will see of a source file under a given set of flags.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "linkcheck/driver/toolchain.h"

namespace linkcheck {

struct Preprocessed {
  struct Line {
    int number = 0;
    std::string text;
  };

  Unwrapped driver;
  std::vector<Rejection> rejected;
  bool complete = false;  ///< Otherwise `macros` holds only the command's own -D options.
  std::string missing_header;
  std::map<std::string, std::string, std::less<>> macros;
  Strings headers;
  std::vector<Line> code;  ///< Of the file itself, without its headers.

  bool defines(std::string_view macro) const { return macros.contains(macro); }
  std::string macro(std::string_view name) const;
  /// The path of the included header with this name; empty if there is none.
  std::string header(std::string_view name) const;
};

struct Compilation {
  Command compiler;
  std::string source;
};

/// The header that a compiler's messages say is missing; empty if they name none.
std::string find_missing_header(const std::string& errors);

/// `compiler` holds the tool and its flags. A `source` such as "<mpi.h>" stands for a file that includes only
/// that.
Preprocessed preprocess(Toolchain& toolchain, const Command& compiler, const std::string& source);

}  // namespace linkcheck
