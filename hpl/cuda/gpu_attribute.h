// Facts about the current GPU.

#pragma once

#include "hpl/cuda/check.h"

namespace hpl::cuda {

inline int gpu_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  HPL_CUDA(cudaGetDevice, &device);
  HPL_CUDA(cudaDeviceGetAttribute, &value, attribute, device);
  return value;
}

}  // namespace hpl::cuda
