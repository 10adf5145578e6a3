// The program or library that a link would write, as the loader will see it.
#pragma once

#include <future>

#include "linkcheck/link/link_result.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

std::shared_ptr<const Binary> predict_output(const LinkResult& link, std::future<bool> writes_runpath,
                                             const Environment& environment);

}  // namespace linkcheck
