// The variables that enroot and Apptainer set from files in the image. Scripts are read, never run.
#pragma once

#include "linkcheck/fs/root.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

void read_enroot_environment(Root& root, Environment& environment);

/// Follows every script in /.singularity.d/env, which hold `%environment` and any Docker configuration.
void read_apptainer_environment(Root& root, Environment& environment);

}  // namespace linkcheck
