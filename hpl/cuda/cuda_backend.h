// The back end for NVIDIA GPUs: the matrix stays in device memory, and cuBLAS does the large products.

#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "hpl/core/backend.h"

namespace hpl {

struct NoGpu : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The general path is what GPUs before Hopper run. Asking for it lets it be tested on any.
enum class GpuPath { kFastest, kGeneral };

/// The visible ones. Throws NoGpu if there are none, and so do the functions below.
int count_gpus();

// The GPUs are dealt to the ranks of a node in turn.

/// As Linux spells it, such as "0000:3b:00.0".
std::string gpu_bus_id(int rank_on_node);
/// Makes it this process's current GPU, and takes some of its memory.
void select_gpu(int rank_on_node);
std::unique_ptr<Backend> make_cuda_backend(int rank_on_node, GpuPath path = GpuPath::kFastest);

}  // namespace hpl
