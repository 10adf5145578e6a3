// What is remembered about the installed xhpl, in a hidden file beside it.
#pragma once

#include <set>
#include <string>

#include "tool/builder/build_folder.h"
#include "tool/builder/stack.h"

namespace tool {

struct BuildRecord {
  /// Reads the record, which is empty if nothing was built here.
  static BuildRecord load(const BuildFolder& folder);
  void save(const BuildFolder& folder) const;

  /// The names of the files in the bin folder that the last build installed.
  Strings installed;
  /// The checksums of the files that we made, and may therefore replace.
  Strings checksums;
  Stack stack;
  BuildRequest request;
  /// This is empty while an installation is under way, so that one which was cut short is done again.
  std::string fingerprint;
  std::set<std::string> files_read;
  std::string state_of_files_read;
};

}  // namespace tool
