// Functions that a later release of MPI or CUDA has removed.
#pragma once

#include <string_view>

namespace linkcheck {

struct RemovedCall {
  std::string_view name;
  std::string_view successor;  ///< It takes the same arguments, or ones that convert to them.
};

/// These return null for a function that is still there.
const RemovedCall* removed_from_mpi(std::string_view name);
const RemovedCall* removed_from_cuda(std::string_view name);

}  // namespace linkcheck
