// Forward substitution with a small triangle. One warp solves one column, whose rows are dealt to its lanes,
// so that a step is one shuffle and a few multiply-adds. cuBLAS takes several launches for the same.

#include "hpl/cuda/device.cuh"
#include "hpl/cuda/kernels.h"

namespace hpl::cuda {
namespace {

constexpr int kWarps = 8;
/// All the warps fetch the triangle, but only these solve: more would queue for shared memory.
constexpr int kSolvers = 4;
constexpr int kSlabs = kLargestTriangle / kWarp;
constexpr int kRowsPerWarp = kLargestTriangle / kWarps;

/// A null `b` is the identity.
__global__ void __launch_bounds__(kWarps* kWarp)
    solve_triangle_kernel(MatrixView l, MatrixView b, MatrixView x) {
  __shared__ double slab[kLargestTriangle][kWarp + 1];
  const int order = static_cast<int>(l.rows);
  const int lane = lane_id();
  const Index col = Index{blockIdx.x} * kSolvers + warp_id();
  const bool solves = warp_id() < kSolvers && col < x.cols;

  // Everything is fetched at once, so that the latency of memory is paid once. Outside the strict lower
  // triangle, L counts as zero.
  double values[kSlabs];
  double fetched[kSlabs][kRowsPerWarp];
#pragma unroll
  for (int s = 0; s < kSlabs; ++s) {
    const int mine = s * kWarp + lane;
    values[s] = !b.data ? mine == col : mine < order && solves ? b.data[mine * b.stride + col] : 0;
#pragma unroll
    for (int k = s * kWarp / kWarps; k < kRowsPerWarp; ++k) {
      const int row = k * kWarps + warp_id();
      fetched[s][k] = row < order && mine < row ? l.data[row * l.stride + mine] : 0;
    }
  }

#pragma unroll
  for (int s = 0; s < kSlabs; ++s) {
    if (s * kWarp >= order) break;
#pragma unroll
    for (int k = s * kWarp / kWarps; k < kRowsPerWarp; ++k)
      slab[k * kWarps + warp_id()][lane] = fetched[s][k];
    __syncthreads();
    if (solves) {
#pragma unroll
      for (int k = 0; k < kWarp; ++k) {
        const double known = __shfl_sync(kAllLanes, values[s], k);
#pragma unroll
        for (int below = s; below < kSlabs; ++below) values[below] -= slab[below * kWarp + lane][k] * known;
      }
    }
    const int mine = s * kWarp + lane;
    __syncthreads();
    if (mine < order && solves) x.data[mine * x.stride + col] = values[s];
  }
}

}  // namespace

void solve_triangle(cudaStream_t stream, MatrixView l, MatrixView b, MatrixView x) {
  launch(solve_triangle_kernel, grid_of(divide_up(x.cols, kSolvers), 1), kWarps * kWarp, stream, l, b, x);
}

void invert_triangle(cudaStream_t stream, MatrixView l, MatrixView inverse) {
  solve_triangle(stream, l, {}, inverse);
}

}  // namespace hpl::cuda
