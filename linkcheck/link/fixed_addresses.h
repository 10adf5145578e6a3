// Relocations that position-independent output cannot hold: what "recompile with -fPIC" is about.
#pragma once

#include <vector>

#include "linkcheck/link/liveness.h"

namespace linkcheck {

/// At most one for each object.
std::vector<FixedAddress> find_fixed_addresses(const LinkResult& link, Liveness& liveness);

}  // namespace linkcheck
