// All three are bound by memory. Recombining moves the most: 4 bytes for each modulus and entry of C.

#include <iterator>

#include "hpl/cuda/device.cuh"
#include "hpl/cuda/residue_kernels.h"

namespace hpl::cuda {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarp;
/// How many rows a thread of subtract_recombined_kernel takes.
constexpr int kBand = 4;

/// A block takes a line for each lane, and deals the depth to its warps.
__global__ void __launch_bounds__(kThreads) measure_lines_kernel(MatrixView lines, Scale* scales) {
  constexpr int kBatch = 8;
  __shared__ double squares[kWarps][kWarp];
  __shared__ int exponents[kWarps][kWarp];
  const Index line = Index{blockIdx.x} * kWarp + lane_id();
  SumOfSquares sum;
  copy_batched<kBatch>(
      Index{warp_id()}, Index{kWarps}, line < lines.rows ? lines.cols : 0,
      [&](Index k) { return lines(line, k); }, [&](Index, double value) { sum.add(value); });
  squares[warp_id()][lane_id()] = sum.squares;
  exponents[warp_id()][lane_id()] = sum.exponent;
  __syncthreads();
  if (warp_id() != 0 || line >= lines.rows) return;
  for (int warp = 1; warp < kWarps; ++warp) sum.add({squares[warp][lane_id()], exponents[warp][lane_id()]});
  scales[line] = sum.scale();
}

// A thread converts a run of one line. A warp has eight runs of four neighbouring lines, so it reads and
// writes whole sectors, and the matrix is transposed without shared memory.
constexpr int kRun = sizeof(uint4);
constexpr int kRunsPerBlock = Residues::kPadding / kRun;
constexpr int kLinesPerWarp = kWarp / kRunsPerBlock;
constexpr int kLinesPerBlock = kWarps * kLinesPerWarp;

__global__ void __launch_bounds__(kThreads)
    take_residues_kernel(MatrixView lines, const Scale* scales, const Moduli moduli, Residues residues) {
  const Index line =
      Index{blockIdx.y} * kLinesPerBlock + warp_id() * kLinesPerWarp + lane_id() % kLinesPerWarp;
  const Index first = (Index{blockIdx.x} * kRunsPerBlock + lane_id() / kLinesPerWarp) * kRun;

  double values[kRun];
#pragma unroll
  for (int k = 0; k < kRun; ++k)
    values[k] = line < lines.rows && first + k < lines.cols ? lines(line, first + k) : 0;
  const Scale magnifier = moduli.magnifier(scales[min(line, lines.rows - 1)]);
  std::int64_t integers[kRun];
#pragma unroll
  for (int k = 0; k < kRun; ++k) integers[k] = Moduli::to_integer(values[k], magnifier);

  std::int8_t* run = residues.from_line(line).data + first;
  for (int i = 0; i < moduli.count; ++i, run += residues.plane) {
    const Modulus modulus = moduli.each[i];
    const auto two = [&](int k) {
      return __byte_perm(modulus.residue(integers[k]), modulus.residue(integers[k + 1]), 0x40);
    };
    const auto four = [&](int k) { return __byte_perm(two(k), two(k + 2), 0x5410); };
    *reinterpret_cast<uint4*>(run) = {four(0), four(4), four(8), four(12)};
  }
}

/// A thread goes down two columns. The bounds leave it the registers to have all its loads in flight.
template <int kCount>
__global__ void __launch_bounds__(kThreads, 4)
    subtract_recombined_kernel(Products products, const Scale* __restrict__ row_scales,
                               const Scale* __restrict__ col_scales, const Moduli moduli, MatrixView c) {
  const Index j = 2 * (Index{blockIdx.x} * blockDim.x + threadIdx.x);
  if (j >= c.cols) return;
  const Index second = j + 1 < c.cols ? 1 : 0;  // In an odd last column, the pair is one value twice.
  const Scale cols[2] = {col_scales[j], col_scales[j + second]};
  for (Index i = blockIdx.y; i < c.rows; i += gridDim.y) {
    int2 pairs[kCount];
#pragma unroll
    for (int m = 0; m < kCount; ++m) {
      pairs[m] =
          __ldcs(reinterpret_cast<const int2*>(products.data + m * products.plane + i * products.stride + j));
    }
    double* const target = c.data + i * c.stride + j;
    const double old[2] = {target[0], target[second]};
    const Scale row = row_scales[i];
    RemainderSum sums[2];
#pragma unroll
    for (int m = 0; m < kCount; ++m) {
      sums[0].add(pairs[m].x, moduli.each[m]);
      sums[1].add(pairs[m].y, moduli.each[m]);
    }
    target[second] = old[1] - moduli.to_real(sums[1], row, cols[1]);
    target[0] = old[0] - moduli.to_real(sums[0], row, cols[0]);
  }
}

}  // namespace

void measure_lines(cudaStream_t stream, MatrixView lines, Scale* scales) {
  launch(measure_lines_kernel, grid_of(divide_up(lines.rows, kWarp), 1), kThreads, stream, lines, scales);
}

void take_residues(cudaStream_t stream, MatrixView lines, const Scale* scales, const Moduli& moduli,
                   Residues residues) {
  const dim3 grid(residues.depth / Residues::kPadding,
                  round_up(lines.rows, Residues::kPadding) / kLinesPerBlock);
  launch(take_residues_kernel, grid, kThreads, stream, lines, scales, moduli, residues);
}

void subtract_recombined(cudaStream_t stream, Products products, const Scale* row_scales,
                         const Scale* col_scales, const Moduli& moduli, MatrixView c) {
  constexpr decltype(&subtract_recombined_kernel<kMostModuli>) kKernels[] = {
      subtract_recombined_kernel<13>, subtract_recombined_kernel<14>, subtract_recombined_kernel<15>,
      subtract_recombined_kernel<16>};
  static_assert(std::size(kKernels) == kMostModuli - kFewestModuli + 1);
  launch(kKernels[moduli.count - kFewestModuli],
         grid_of(divide_up(c.cols, 2 * kThreads), divide_up(c.rows, kBand)), kThreads, stream, products,
         row_scales, col_scales, moduli, c);
}

}  // namespace hpl::cuda
