// The variables that enroot and Apptainer set from files in the image. Scripts are read, never run.
#pragma once

#include "linkcheck/fs/root.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

void read_enroot_environment(Root& root, Environment& environment);

/// Takes the plain assignments of the Docker configuration that it was built from, and of `%environment`.
void read_apptainer_environment(Root& root, Environment& environment);

}  // namespace linkcheck
