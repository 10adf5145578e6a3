// The back end for NVIDIA GPUs: the matrix stays in device memory, and cuBLAS does the large products.

#pragma once

#include <memory>
#include <string>

#include "hpl/core/backend.h"

namespace hpl {

struct GpuChoice {
  int device = 0;
  int bus_address = -1;  ///< The same for all ranks that chose the same GPU, whatever each calls it.
  std::string problem;   ///< Why there is no GPU to choose; empty if there is.
};

/// Deals the visible GPUs to the ranks of a node in turn.
GpuChoice choose_gpu(int rank_on_node);

/// The general path is what GPUs before Hopper run. Asking for it lets it be tested on any.
enum class GpuPath { kFastest, kGeneral };

/// `sharers` counts the ranks on this GPU. Throws if it is unusable.
std::unique_ptr<Backend> make_cuda_backend(const GpuChoice& gpu, int sharers,
                                           GpuPath path = GpuPath::kFastest);

}  // namespace hpl
