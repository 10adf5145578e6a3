// The last step of both leaf kernels.

#pragma once

#include "hpl/core/backend.h"
#include "hpl/cuda/device.cuh"

namespace hpl::cuda {

/// Another block may have written it, so the nearest cache is passed by.
__device__ inline double fetch(const PanelView& panel, int row, int col) {
  return __ldcg(panel.body.data + col * panel.body.stride + row);
}

__device__ inline double& top_entry(const PanelView& panel, int row, int col) {
  return panel.top.data[row * static_cast<int>(panel.top.stride) + col];
}

/// Stores the `pivots` of the columns from `begin` to `end`, and completes their rows of the top with their
/// multipliers and their columns beyond the leaf.
__device__ inline void copy_pivot_rows(const PanelView& panel, int begin, int end, const int* pivots) {
  const int count = end - begin;
  const int width = panel.top.cols;
  if (blockIdx.x == 0 && threadIdx.x < count) panel.pivots[begin + threadIdx.x] = pivots[threadIdx.x];
  const int warps = blockDim.x / kWarp;
  for (int i = warp_id() * gridDim.x + blockIdx.x; i < count; i += gridDim.x * warps) {
    const int diagonal = begin + i;
    const int source = pivots[i];
    const auto column = [&](int k) { return k < diagonal ? k : k + (end - diagonal); };
    copy_batched<8, int>(
        lane_id(), kWarp, width - (end - diagonal),
        [&](int k) { return source == kNoRow ? 0 : fetch(panel, source, column(k)); },
        [&](int k, double value) { top_entry(panel, diagonal, column(k)) = value; });
  }
}

}  // namespace hpl::cuda
