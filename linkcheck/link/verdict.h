// The checks that a linker makes once all input is read.
#pragma once

#include "linkcheck/link/resolver.h"

namespace linkcheck {

/// Fills in the undefined symbols, the fixed addresses, and which libraries are needed.
void reach_verdict(LinkResult& link, Resolver& resolver, bool links_device_code);

}  // namespace linkcheck
