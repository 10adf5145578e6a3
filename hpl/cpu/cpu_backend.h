// The back end for the host's processors and BLAS.

#pragma once

#include <memory>

#include "hpl/core/backend.h"

namespace hpl {

/// Uses as many threads as the BLAS would, but no more than this rank's share of the node's processors.
std::unique_ptr<Backend> make_cpu_backend(int ranks_on_node);

}  // namespace hpl
