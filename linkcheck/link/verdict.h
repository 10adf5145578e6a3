// The checks that a linker makes once all input is read, and the output that it would write.
#pragma once

#include "linkcheck/link/resolver.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

/// Fills in the undefined symbols, the fixed addresses, and which libraries are needed.
void reach_verdict(LinkResult& link, Resolver& resolver, bool links_device_code);

std::shared_ptr<const Binary> predict_output(const LinkResult& link, const Linker& linker,
                                             const Environment& environment);

}  // namespace linkcheck
