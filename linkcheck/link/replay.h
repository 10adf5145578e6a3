// Replays a link without writing anything.
#pragma once

#include <string>

#include "linkcheck/driver/dry_run.h"
#include "linkcheck/link/link_result.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

struct LinkRequest {
  LinkerLine line;
  Linker linker;
  std::string folder;
  Environment environment;
  /// nvcc adds an object of its own, which registers relocatable device code.
  bool links_device_code = false;
};

/// What the linker gets when `command` runs, given the driver's dry run of it.
LinkRequest link_request_for(Toolchain& toolchain, const Command& command, const DryRun& driver);

/// Carries on past every fault, so that the result names them all. It points into `files`.
LinkResult replay_link(FileSet& files, const LinkRequest& request);

}  // namespace linkcheck
