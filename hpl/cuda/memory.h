// Device memory with an owner.

#pragma once

#include "hpl/core/backend.h"
#include "hpl/cuda/check.h"

namespace hpl::cuda {

inline Resource allocate(std::size_t bytes) {
  void* memory = nullptr;
  HPL_CUDA(cudaMalloc, &memory, bytes);
  return {memory, cudaFree};
}

}  // namespace hpl::cuda
