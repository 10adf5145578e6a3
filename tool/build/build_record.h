// What is remembered about the installed xhpl, in a hidden file beside it.
#pragma once

#include <set>
#include <string>

#include "tool/build/build_folder.h"
#include "tool/build/stack.h"

namespace tool {

struct BuildRecord {
  /// Reads the record, which is empty if nothing was built here. The first release wrote none, so for its
  /// builds the record is worked out from what they left in the build folder.
  static BuildRecord load(const BuildFolder& folder, const Mended& mended);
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
