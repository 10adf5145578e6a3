// Both are bound by memory.

#include "hpl/cuda/device.cuh"
#include "hpl/cuda/residue_kernels.h"

namespace hpl::cuda {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarp;

/// A block takes a line for each lane, and deals the depth to its warps.
__global__ void __launch_bounds__(kThreads)
    measure_lines_kernel(MatrixView lines, Index first_number, Scale* scales) {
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
  scales[line] = sum.scale(first_number + line);
}

// A thread converts a run of one line. A warp has eight runs of four neighbouring lines, so it reads and
// writes whole sectors, and the matrix is transposed without shared memory.
constexpr int kRun = sizeof(uint4);
constexpr int kRunsPerBlock = Residues::kPadding / kRun;
constexpr int kLinesPerWarp = kWarp / kRunsPerBlock;
constexpr int kLinesPerBlock = kWarps * kLinesPerWarp;

/// Adds up the block's lines. A thread brings `weight` times its run.
__device__ void add_to_checksum_line(const double (&run)[kRun], double weight, double* checksum_line) {
  __shared__ double terms[kRun][kThreads + 1];
#pragma unroll
  for (int k = 0; k < kRun; ++k) terms[k][threadIdx.x] = weight * run[k];
  __syncthreads();
  if (threadIdx.x >= Residues::kPadding) return;
  const double* const first = &terms[threadIdx.x % kRun][threadIdx.x / kRun * kLinesPerWarp];
  double sum = 0;
#pragma unroll
  for (int line = 0; line < kLinesPerBlock; ++line)
    sum += first[line / kLinesPerWarp * kWarp + line % kLinesPerWarp];
  atomicAdd(checksum_line + blockIdx.x * Residues::kPadding + threadIdx.x, sum);
}

__global__ void __launch_bounds__(kThreads)
    take_residues_kernel(MatrixView lines, const Scale* scales, const Moduli moduli, Rounding rounding,
                         Residues residues) {
  const Index line =
      Index{blockIdx.y} * kLinesPerBlock + warp_id() * kLinesPerWarp + lane_id() % kLinesPerWarp;
  const Index first = (Index{blockIdx.x} * kRunsPerBlock + lane_id() / kLinesPerWarp) * kRun;
  const Index length = line < lines.rows ? lines.cols - first : 0;

  double values[kRun];
#pragma unroll
  for (int k = 0; k < kRun; ++k) values[k] = k < length ? lines(line, first + k) : 0;
  const Scale scale = scales[min(line, lines.rows - 1)];
  const Scale magnifier = moduli.magnifier(scale);
  std::int64_t integers[kRun];
#pragma unroll
  for (int k = 0; k < kRun; ++k) {
    values[k] = Moduli::to_integer(values[k], magnifier);
    integers[k] = static_cast<std::int64_t>(values[k]);
  }
  if (rounding == Rounding::kStored && scale.length > 0) {
#pragma unroll
    for (int k = 0; k < kRun; ++k) {
      if (k < length) lines(line, first + k) = moduli.from_integer(values[k], scale);
    }
  }
  add_to_checksum_line(values, scale.weight, residues.checksum_line);

  std::int8_t* run = residues.data + line * residues.depth + first;
  for (int i = 0; i < moduli.count; ++i, run += residues.plane) {
    const Modulus modulus = moduli.each[i];
    const auto two = [&](int k) {
      return __byte_perm(modulus.residue(integers[k]), modulus.residue(integers[k + 1]), 0x40);
    };
    const auto four = [&](int k) { return __byte_perm(two(k), two(k + 2), 0x5410); };
    *reinterpret_cast<uint4*>(run) = {four(0), four(4), four(8), four(12)};
  }
}

}  // namespace

void measure_lines(cudaStream_t stream, MatrixView lines, Index first_number, Scale* scales) {
  launch(measure_lines_kernel, grid_of(divide_up(lines.rows, kWarp), 1), kThreads, stream, lines,
         first_number, scales);
}

void take_residues(cudaStream_t stream, const TileLines& lines, const Moduli& moduli, Rounding rounding) {
  const Residues residues = lines.residues;
  HPL_CUDA(cudaMemsetAsync, residues.checksum_line, 0, residues.depth * sizeof(double), stream);
  const dim3 grid(residues.depth / Residues::kPadding,
                  round_up(lines.values.rows, Residues::kPadding) / kLinesPerBlock);
  launch(take_residues_kernel, grid, kThreads, stream, lines.values, lines.scales, moduli, rounding,
         residues);
}

}  // namespace hpl::cuda
