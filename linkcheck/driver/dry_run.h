// From a link command to the line that the linker will really get, by asking the driver for a dry run.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/driver/toolchain.h"

namespace linkcheck {

struct DryRun {
  Unwrapped driver;
  std::vector<Rejection> rejected;
  std::string linker;  ///< The program that would link: its path, or its name if it is not there.
  Words linker_arguments;
  bool links_device_code = false;
  /// Set if the driver could not be asked, and the line was put together from the command as it stands.
  std::string literal_reason;
};

/// Sources on the command are compiled into the toolchain's scratch folder. Throws Error if the command
/// does not link, or a source does not compile.
DryRun dry_run(Toolchain& toolchain, const Command& command);

}  // namespace linkcheck
