// Small things that several kernels need.

#pragma once

#include "hpl/core/matrix_view.h"
#include "hpl/cuda/check.h"

namespace hpl::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline int lane_id() { return threadIdx.x % kWarp; }
__device__ inline int warp_id() { return threadIdx.x / kWarp; }

/// Every lane must call it, and gets the sum.
__device__ inline double sum_over_warp(double value) {
  for (int gap = kWarp / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(kAllLanes, value, gap);
  return value;
}

/// store(i, load(i)) for i = first, first + step, ... below `end`, with kBatch loads in flight at once.
template <int kBatch, class Int, class Load, class Store>
__device__ void copy_batched(Int first, Int step, Int end, Load load, Store store) {
  for (Int base = first; base < end; base += kBatch * step) {
    decltype(load(base)) values[kBatch] = {};
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      if (base + k * step < end) values[k] = load(base + k * step);
    }
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      if (base + k * step < end) store(base + k * step, values[k]);
    }
  }
}

/// A grid whose kernel strides over y, which has a low limit.
inline dim3 grid_of(Index x, Index y) {
  constexpr Index kMostY = 65535;
  return {static_cast<unsigned>(x), static_cast<unsigned>(y < kMostY ? y : kMostY)};
}

/// Does nothing for an empty grid.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, int threads, cudaStream_t stream,
            Arguments... arguments) {
  if (grid.x == 0 || grid.y == 0) return;
  kernel<<<grid, threads, 0, stream>>>(arguments...);
  check(cudaGetLastError(), "a kernel launch");
}

}  // namespace hpl::cuda
