// The link command that a log shows, as evidence of what was linked and in which order.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/log/logged_command.h"

namespace linkcheck {

struct LoggedLink {
  struct Input {
    std::string spelling;
    std::string file_name;  ///< libx.so for -lx.
    const Family* family = nullptr;
    bool library = false;
  };

  explicit LoggedLink(const LoggedCommand& shown);

  /// Where a file that the linker mentions is on the line. One that is not there, such as the compiler's
  /// temporary object, is taken for the first object or source.
  std::size_t position_of(const std::string& path) const;
  /// The first -L folder whose name points at a library of this owner; empty if none does.
  std::string folder_for(const SymbolOwner& owner) const;

  int line = 0;
  std::vector<Input> inputs;
  Strings folders;
};

bool names_library(std::string_view path);
/// The family of the library that `-lNAME` asks for; null if it is not known.
const Family* family_of_option(std::string_view option);

}  // namespace linkcheck
