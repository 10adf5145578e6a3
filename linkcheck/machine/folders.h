// Where libraries are kept: by the system, by modules and package managers, and by hand.
#pragma once

#include "linkcheck/elf/target.h"
#include "linkcheck/fs/root.h"
#include "linkcheck/machine/options.h"

namespace linkcheck {

/// The folders in which an install under `prefix` may keep its libraries, starting with `prefix` itself.
Strings library_folders_of(const std::string& prefix, Target target);

/// Install prefixes, most deliberate first: options, then the environment, then the usual places.
/// `sysroot` is put before the usual places, and shuts out the environment.
Strings install_prefixes(Root& root, const Options& options, const std::string& sysroot);

/// `first`, then every other folder that exists and may hold libraries. Each appears once.
Strings library_folders(Root& root, const Options& options, const std::string& sysroot, Target target,
                        Strings first);

}  // namespace linkcheck
