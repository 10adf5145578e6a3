// Gives each rank its back end.

#pragma once

#include <memory>

#include "hpl/comm/communicator.h"
#include "hpl/core/backend.h"

namespace hpl {

/// `node` holds the ranks of this node that will compute. Collective over it; throws if the back end cannot
/// be had, and never substitutes the other.
std::unique_ptr<Backend> make_backend(bool use_cuda, const Communicator& node);

}  // namespace hpl
