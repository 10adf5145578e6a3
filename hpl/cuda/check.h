// Turns a failed call of CUDA or cuBLAS into an exception.

#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace hpl::cuda {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed for a failure that has been dealt with.
  throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
}

/// For the result of asking about an event or a stream.
inline bool is_done(cudaError_t status, const char* what) {
  if (status != cudaErrorNotReady) check(status, what);
  return status == cudaSuccess;
}

inline void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string(call) + " failed with status " + std::to_string(status));
}

}  // namespace hpl::cuda

#define HPL_CUDA(function, ...) ::hpl::cuda::check(function(__VA_ARGS__), #function)
