// The kernels that fill, measure and rearrange matrices.

#include "hpl/cuda/device.cuh"
#include "hpl/cuda/kernels.h"

namespace hpl::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarp;
constexpr int kBatch = 4;
/// How many rows a thread of generate_kernel takes from its column.
constexpr int kBand = 64;

__device__ Index thread_in_grid() { return Index{blockIdx.x} * kThreads + threadIdx.x; }
__device__ Index threads_in_grid() { return Index{gridDim.x} * kThreads; }
__device__ Index selected(RowSelection selection, Index i) { return selection.rows ? selection.rows[i] : i; }

__global__ void generate_kernel(MatrixView a, const std::uint64_t* __restrict__ rows, const Jump* cols) {
  const Index j = thread_in_grid();
  if (j >= a.cols) return;
  const Jump column = cols[j];
  for (Index band = blockIdx.y * kBand; band < a.rows; band += gridDim.y * kBand) {
    for (Index i = band; i < min(band + kBand, a.rows); ++i) a(i, j) = matrix_entry(rows[i], column);
  }
}

/// A warp takes kBatch rows, which share its loads of each column's state and of x.
__global__ void sum_rows_kernel(GeneratedMatrix a, const double* x, LineSums sums) {
  const Index first = thread_in_grid() / kWarp * kBatch;
  double products[kBatch] = {};
  double magnitudes[kBatch] = {};
  for (Index j = lane_id(); j < a.cols; j += kWarp) {
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      const double entry = a(min(first + k, a.rows - 1), j);
      products[k] += entry * x[j];
      magnitudes[k] += fabs(entry);
    }
  }
#pragma unroll
  for (int k = 0; k < kBatch; ++k) {
    const double product = sum_over_warp(products[k]);
    const double magnitude = sum_over_warp(magnitudes[k]);
    if (lane_id() != 0 || first + k >= a.rows) continue;
    sums.products[first + k] = product;
    sums.row_magnitudes[first + k] = magnitude;
  }
}

__global__ void sum_columns_kernel(GeneratedMatrix a, double* magnitudes) {
  const Index j = thread_in_grid();
  if (j >= a.cols) return;
  double magnitude = 0;
  for (Index i = 0; i < a.rows; ++i) magnitude += fabs(a(i, j));
  magnitudes[j] = magnitude;
}

/// From row-major to column-major, through square tiles.
__global__ void transpose_kernel(MatrixView to, MatrixView from) {
  __shared__ double tile[kWarp][kWarp + 1];
  const Index row = Index{blockIdx.x} * kWarp;
  for (Index col = blockIdx.y * kWarp; col < from.cols; col += gridDim.y * kWarp) {
#pragma unroll
    for (int k = 0; k < kWarp / kWarps; ++k) {
      const int i = k * kWarps + warp_id();
      if (row + i < from.rows && col + lane_id() < from.cols)
        tile[i][lane_id()] = from(row + i, col + lane_id());
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kWarp / kWarps; ++k) {
      const int j = k * kWarps + warp_id();
      if (row + lane_id() < from.rows && col + j < from.cols)
        to(row + lane_id(), col + j) = tile[lane_id()][j];
    }
    __syncthreads();
  }
}

/// Neighbouring threads take neighbouring columns if `along_rows`, else neighbouring rows.
template <bool along_rows>
__global__ void copy_rows_kernel(RowSelection to, RowSelection from, Index count) {
  const auto copy_row = [&](Index i, Index first, Index step) {
    const Index target = selected(to, i);
    const Index source = selected(from, i);
    if (target == kNoRow || source == kNoRow) return;
    copy_batched<kBatch>(
        first, step, from.matrix.cols, [&](Index j) { return from.matrix(source, j); },
        [&](Index j, double value) { to.matrix(target, j) = value; });
  };
  if constexpr (along_rows) {
    for (Index i = blockIdx.y; i < count; i += gridDim.y) copy_row(i, thread_in_grid(), threads_in_grid());
  } else if (thread_in_grid() < count) {
    copy_row(thread_in_grid(), blockIdx.y, gridDim.y);
  }
}

__global__ void take_pivot_rows_kernel(MatrixView to, MatrixView from, const int* pivots,
                                       const int* fillers) {
  for (Index i = blockIdx.y; i < to.rows; i += gridDim.y) {
    double* const pivot = &from(pivots[i], 0);
    const double* const filler = fillers[i] == kNoRow ? nullptr : &from(fillers[i], 0);
    copy_batched<kBatch>(
        thread_in_grid(), threads_in_grid(), to.cols,
        [&](Index j) { return make_double2(pivot[j], filler ? filler[j] : 0); },
        [&](Index j, double2 values) {
          to(i, j) = values.x;
          if (filler) pivot[j] = values.y;
        });
  }
}

constexpr int kMostFillers = 8192;

/// How many bits are set below bit `index`.
__device__ int rank_in(const unsigned* bits, int index) {
  int rank = __popc(bits[index / kWarp] & ((1U << index % kWarp) - 1));
  for (int word = 0; word < index / kWarp; ++word) rank += __popc(bits[word]);
  return rank;
}

/// One block. It must pair the rows exactly as the host's find_fillers does.
__global__ void find_fillers_kernel(const int* pivots, int* fillers, int count) {
  __shared__ unsigned is_pivot[kMostFillers / kWarp];
  __shared__ unsigned leaves_hole[kMostFillers / kWarp];
  __shared__ int displaced[kMostFillers];
  const auto set = [](unsigned* bits, int index) { atomicOr(&bits[index / kWarp], 1U << index % kWarp); };
  const auto test = [](const unsigned* bits, int index) { return bits[index / kWarp] >> index % kWarp & 1; };

  for (int word = threadIdx.x; word < kMostFillers / kWarp; word += kThreads)
    is_pivot[word] = leaves_hole[word] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += kThreads) {
    pivots[i] < count ? set(is_pivot, pivots[i]) : set(leaves_hole, i);
  }
  __syncthreads();
  for (int row = threadIdx.x; row < count; row += kThreads) {
    if (!test(is_pivot, row)) displaced[row - rank_in(is_pivot, row)] = row;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += kThreads) {
    fillers[i] = test(leaves_hole, i) ? displaced[rank_in(leaves_hole, i)] : kNoRow;
  }
}

}  // namespace

void generate(cudaStream_t stream, MatrixView to, GeneratedMatrix from) {
  launch(generate_kernel, grid_of(divide_up(to.cols, kThreads), divide_up(to.rows, kBand)), kThreads, stream,
         to, from.row_states, from.column_jumps);
}

void sum_lines(cudaStream_t stream, GeneratedMatrix a, const double* x, LineSums sums) {
  launch(sum_rows_kernel, grid_of(divide_up(a.rows, kWarps * kBatch), 1), kThreads, stream, a, x, sums);
  launch(sum_columns_kernel, grid_of(divide_up(a.cols, kThreads), 1), kThreads, stream, a,
         sums.col_magnitudes);
}

void copy(cudaStream_t stream, MatrixView to, MatrixView from) {
  if (!from.row_major()) return copy(stream, to.transposed(), from.transposed());
  if (to.row_major()) return copy_rows(stream, {to}, {from}, from.rows);
  launch(transpose_kernel, grid_of(divide_up(from.rows, kWarp), divide_up(from.cols, kWarp)), kThreads,
         stream, to, from);
}

void copy_rows(cudaStream_t stream, RowSelection to, RowSelection from, Index count) {
  const Index cols = from.matrix.cols;
  if (to.matrix.row_major() || from.matrix.row_major()) {
    launch(copy_rows_kernel<true>, grid_of(divide_up(cols, kBatch * kThreads), count), kThreads, stream, to,
           from, count);
  } else {
    launch(copy_rows_kernel<false>, grid_of(divide_up(count, kThreads), divide_up(cols, kBatch)), kThreads,
           stream, to, from, count);
  }
}

void take_pivot_rows(cudaStream_t stream, MatrixView to, MatrixView from, const int* pivots,
                     const int* fillers) {
  launch(take_pivot_rows_kernel, grid_of(divide_up(to.cols, kBatch * kThreads), to.rows), kThreads, stream,
         to, from, pivots, fillers);
}

void find_fillers(cudaStream_t stream, const int* pivots, int* fillers, Index count) {
  if (count > kMostFillers) throw std::length_error("a panel is too wide for find_fillers");
  launch(find_fillers_kernel, 1, kThreads, stream, pivots, fillers, static_cast<int>(count));
}

}  // namespace hpl::cuda
