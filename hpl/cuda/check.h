// Turns a failed CUDA call into an exception.

#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace hpl::cuda {

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
}

}  // namespace hpl::cuda

#define HPL_CUDA(function, ...) ::hpl::cuda::check(function(__VA_ARGS__), #function)
