// The emulated update on a GPU's INT8 tensor cores.

#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "hpl/core/emulator.h"

namespace hpl::cuda {

/// For the current GPU, on the streams of its two lanes. Throws if it has no INT8 tensor cores.
std::unique_ptr<Emulator> make_emulator(cudaStream_t panel, cudaStream_t update);

}  // namespace hpl::cuda
