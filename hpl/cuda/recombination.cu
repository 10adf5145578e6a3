// Recombining is bound by memory: it reads 4 bytes for each modulus and entry of C. The host never learns
// whether a tile has wraps, for waiting to be told would hold up the next panel.

#include <iterator>

#include "hpl/cuda/device.cuh"
#include "hpl/cuda/recombination.h"

namespace hpl::cuda {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarp;
/// How many rows a thread of subtract_recombined_kernel takes.
constexpr int kBand = 4;

/// This thread's terms of the dot product of the two checksum lines, over M.
__device__ double share_of_checksum(const Tile& tile, const Moduli& moduli) {
  double sum = 0;
  for (Index k = (Index{blockIdx.y} * gridDim.x + blockIdx.x) * kThreads + threadIdx.x;
       k < tile.rows.values.cols; k += Index{gridDim.y} * gridDim.x * kThreads) {
    sum += tile.rows.residues.checksum_line[k] * tile.cols.residues.checksum_line[k] / moduli.product;
  }
  return sum;
}

/// A thread goes down two columns. The bounds leave it the registers to have all its loads in flight.
template <int kCount>
__global__ void __launch_bounds__(kThreads, 4)
    subtract_recombined_kernel(const Tile tile, const Moduli moduli) {
  const MatrixView c = tile.c;
  const Products products = tile.products;
  const Index j = 2 * (Index{blockIdx.x} * kThreads + threadIdx.x);
  double discrepancy = -share_of_checksum(tile, moduli);
  if (j < c.cols) {
    const Index second = j + 1 < c.cols ? 1 : 0;  // In an odd last column, the pair's second is padding.
    const Scale cols[2] = {tile.cols.scales[j], tile.cols.scales[j + second]};
    for (Index i = blockIdx.y; i < c.rows; i += gridDim.y) {
      const std::int32_t* const first = products.data + i * products.stride + j;
      int2 pairs[kCount];
#pragma unroll
      for (int m = 0; m < kCount; ++m)
        pairs[m] = __ldcs(reinterpret_cast<const int2*>(first + m * products.plane));
      double* const target = c.data + i * c.stride + j;
      const double old[2] = {target[0], target[second]};
      const Scale row = tile.rows.scales[i];
      RemainderSum sums[2];
#pragma unroll
      for (int m = 0; m < kCount; ++m) {
        sums[0].add(pairs[m].x, moduli.each[m]);
        sums[1].add(pairs[m].y, moduli.each[m]);
      }
      const double fractions[2] = {sums[0].fraction(), sums[1].fraction()};
      target[second] = old[1] - moduli.to_real(fractions[1], row, cols[1]);
      target[0] = old[0] - moduli.to_real(fractions[0], row, cols[0]);
      discrepancy += row.weight * (cols[0].weight * fractions[0] + cols[1].weight * fractions[1]);
    }
  }
  discrepancy = sum_over_warp(discrepancy);
  if (lane_id() == 0) atomicAdd(tile.discrepancy, discrepancy);
}

/// The integers of line `index`, or of the last if it lies beyond.
class IntegerLine {
 public:
  __device__ IntegerLine(const TileLines& lines, Index index, const Moduli& moduli)
      : values_(lines.values),
        index_(min(index, values_.rows - 1)),
        magnifier_(moduli.magnifier(lines.scales[index_])) {}

  __device__ double operator[](Index k) const { return Moduli::to_integer(values_(index_, k), magnifier_); }

 private:
  MatrixView values_;
  Index index_;
  Scale magnifier_;
};

/// Does nothing unless the checksum shows wraps. A warp takes a square of C, and a lane one column of it.
__global__ void __launch_bounds__(kThreads) subtract_wraps_kernel(const Tile tile, const Moduli moduli) {
  if (!shows_wraps(*tile.discrepancy)) return;
  const Index j = Index{blockIdx.x} * kThreads + threadIdx.x;
  const IntegerLine col(tile.cols, j, moduli);
  for (Index top = Index{blockIdx.y} * kWarp; top < tile.c.rows; top += Index{gridDim.y} * kWarp) {
    const IntegerLine row(tile.rows, top + lane_id(), moduli);
    double rough[kWarp] = {};
    for (Index k = 0; k < tile.rows.values.cols; ++k) {
      const double left = row[k];
      const double right = col[k];
#pragma unroll
      for (int r = 0; r < kWarp; ++r) rough[r] += __shfl_sync(kAllLanes, left, r) * right;
    }
#pragma unroll
    for (int r = 0; r < kWarp; ++r) {
      const Index i = top + r;
      if (i >= tile.c.rows || j >= tile.c.cols) continue;
      const std::int32_t* const first = tile.products.data + i * tile.products.stride + j;
      RemainderSum sum;
#pragma unroll 1
      for (int m = 0; m < moduli.count; ++m) sum.add(first[m * tile.products.plane], moduli.each[m]);
      tile.c(i, j) -=
          moduli.to_real(moduli.count_wraps(sum, rough[r]), tile.rows.scales[i], tile.cols.scales[j]);
    }
  }
}

}  // namespace

void subtract_recombined(cudaStream_t stream, const Tile& tile, const Moduli& moduli) {
  constexpr decltype(&subtract_recombined_kernel<kMostModuli>) kKernels[] = {
      subtract_recombined_kernel<12>, subtract_recombined_kernel<13>, subtract_recombined_kernel<14>,
      subtract_recombined_kernel<15>};
  static_assert(std::size(kKernels) == kMostModuli - kFewestModuli + 1);
  // Few blocks, for nearly always all they do is start.
  constexpr Index kSquaresPerWarp = 4;

  HPL_CUDA(cudaMemsetAsync, tile.discrepancy, 0, sizeof(double), stream);
  launch(kKernels[moduli.count - kFewestModuli],
         grid_of(divide_up(tile.c.cols, 2 * kThreads), divide_up(tile.c.rows, kBand)), kThreads, stream, tile,
         moduli);
  launch(subtract_wraps_kernel,
         grid_of(divide_up(tile.c.cols, kThreads), divide_up(tile.c.rows, kSquaresPerWarp * kWarp)), kThreads,
         stream, tile, moduli);
}

}  // namespace hpl::cuda
