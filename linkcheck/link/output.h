// The program or library that a link would write, as the loader will see it.
#pragma once

#include "linkcheck/link/link_result.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

std::shared_ptr<const Binary> predict_output(const LinkResult& link, const Linker& linker,
                                             const Environment& environment);

}  // namespace linkcheck
