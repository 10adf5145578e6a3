// The back end for NVIDIA GPUs: the matrix stays in device memory, and cuBLAS does the large products.

#pragma once

#include <memory>
#include <stdexcept>

#include "hpl/core/backend.h"

namespace hpl {

struct NoGpu : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The general path is what GPUs before Hopper run. Asking for it lets it be tested on any.
enum class GpuPath { kFastest, kGeneral };

/// The visible GPUs are dealt to the ranks of a node in turn. Throws NoGpu if there are none.
std::unique_ptr<Backend> make_cuda_backend(int rank_on_node, GpuPath path = GpuPath::kFastest);

}  // namespace hpl
