// Turns a failed call of CUDA or cuBLAS into an exception.

#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace hpl::cuda {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
}

inline void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string(call) + " failed with status " + std::to_string(status));
}

}  // namespace hpl::cuda

#define HPL_CUDA(function, ...) ::hpl::cuda::check(function(__VA_ARGS__), #function)
