// The leaf of the panel's recursion: partial pivoting on up to kStripsPerLeaf strips of columns in one
// launch.
//
// A strip lives in registers, a few rows to each thread, and each of its columns costs one election. Between
// strips the kernel updates the rest of the leaf itself. That is slower arithmetic than cuBLAS's, but it
// keeps the multiprocessors, which a new launch would have to win back from the trailing update.
//
// A row that has been a pivot, or that only pads the panel, is dead: its multipliers are zero from then on,
// so it can go through the same loads and stores as its neighbour and stay as it is.

#pragma once

#include "hpl/cuda/election.cuh"

namespace hpl::cuda {

inline constexpr int kLeafThreads = 256;
inline constexpr int kValuesPerThread = 64;
inline constexpr int kStripsPerLeaf = 4;
static_assert(kLeafThreads >= kMostLeafBlocks);

/// Walks along one thread's rows of the panel, a column at a time. The rows come in adjacent pairs, and
/// neighbouring threads have neighbouring pairs.
template <int kRows>
class RowCursor {
 public:
  __device__ static int first_in_block() { return blockIdx.x * blockDim.x * kRows; }
  __device__ static int row(int r) {
    return first_in_block() + (r / 2 * blockDim.x + threadIdx.x) * 2 + r % 2;
  }

  __device__ RowCursor(MatrixView body, int col)
      : at_(body.data + col * body.stride + row(0)), stride_(body.stride), rows_(body.rows) {
    // Hides the address from the optimiser, which would keep every column's in registers for the next walk.
    asm volatile("" : "+l"(at_));
    __builtin_assume(__isGlobal(at_));
  }

  /// Both move on to the next column. One that is not `wanted` reads as zero, and is not written.
  __device__ void load(double (&values)[kRows], bool wanted = true) {
#pragma unroll
    for (int r = 0; r < kRows; r += 2) {
      const double2 pair = wanted && row(r) < rows_ ? pair_at(r) : double2{};
      values[r] = pair.x;
      values[r + 1] = pair.y;
    }
    at_ += stride_;
  }

  __device__ void store(const double (&values)[kRows], bool wanted = true) {
#pragma unroll
    for (int r = 0; r < kRows; r += 2) {
      if (wanted && row(r) < rows_) pair_at(r) = {values[r], values[r + 1]};
    }
    at_ += stride_;
  }

 private:
  __device__ double2& pair_at(int r) const { return *reinterpret_cast<double2*>(at_ + r * blockDim.x); }

  double* at_;
  Index stride_;
  int rows_;
};

template <int kWidth, class Election>
class Leaf {
 public:
  static constexpr int kRows = kValuesPerThread / kWidth;
  static constexpr int kLeafWidth = kStripsPerLeaf * kWidth;
  using Cursor = RowCursor<kRows>;

  struct Shared {
    /// The strip's pivot rows, from its first column to the end of the leaf. Padded against bank conflicts.
    alignas(16) double upper[kWidth][kLeafWidth + 2];
    Candidate<kWidth> offer;
    typename Election::Shared election;
    Key warp_keys[2][kLeafThreads / kWarp];
    int pivots[kLeafWidth];
    bool dead[kRows * kLeafThreads];
  };

  __device__ Leaf(Shared& shared, PanelView panel, int begin, int end, Postage postage)
      : shared_(shared), election_(shared.election, postage), panel_(panel), begin_(begin), end_(end) {}

  __device__ void factor() {
    find_live_rows();
    for (int first = begin_; first < end_; first += kWidth) {
      const int last = min(first + kWidth, end_);
      load_strip(first, last);
      // The columns that are left shift down through the registers, so the later ones need only half.
      const int middle = min(first + kWidth / 2, last);
      Cursor multipliers(panel_.body, first);
      for (int col = first; col < middle; ++col) eliminate<kWidth>(col, last, multipliers);
      for (int col = middle; col < last; ++col) eliminate<kWidth / 2>(col, last, multipliers);
      election_.barrier();
      if (last == end_) break;
      solve_upper_rows(first);
      load_strip(first, last);
      update_later_strips(last);
    }
    copy_pivot_rows();
  }

 private:
  __device__ bool is_live(int r) const { return live_ >> r & 1; }
  /// Another block may have written it, so the nearest cache is passed by.
  __device__ double fetch(int row, int col) const {
    return __ldcg(panel_.body.data + col * panel_.body.stride + row);
  }
  __device__ double& top(int row, int col) const {
    return panel_.top.data[row * static_cast<int>(panel_.top.stride) + col];
  }

  __device__ void find_live_rows() {
    bool* const dead = shared_.dead - Cursor::first_in_block();
#pragma unroll
    for (int r = 0; r < kRows; ++r) dead[Cursor::row(r)] = Cursor::row(r) >= panel_.body.rows;
    __syncthreads();
    for (int col = threadIdx.x; col < begin_; col += blockDim.x) {
      const unsigned place = panel_.pivots[col] - Cursor::first_in_block();
      if (place < blockDim.x * kRows) shared_.dead[place] = true;
    }
    __syncthreads();
#pragma unroll
    for (int r = 0; r < kRows; ++r) live_ |= !dead[Cursor::row(r)] << r;
  }

  __device__ void load_strip(int first, int last) {
    Cursor cursor(panel_.body, first);
#pragma unroll
    for (int j = 0; j < kWidth; ++j) cursor.load(strip_[j], j < last - first);
  }

  /// Column `col` is first in the registers, and at most kLeft columns remain.
  template <int kLeft>
  __device__ void eliminate(int col, int last, Cursor& out) {
    offer_best_row<kLeft>(col);
    const Candidate<kWidth>& pivot = election_.winner();
    const int pivot_row = pivot.row;
    double u[kLeft];
#pragma unroll
    for (int j = 0; j < kLeft; ++j) u[j] = pivot.values[j];
    const double entry = pivot_row == kNoRow ? 0 : pivot.values[threadIdx.x % kLeft];

    const double reciprocal = __drcp_rn(u[0]);
    double multipliers[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (Cursor::row(r) == pivot_row) live_ &= ~(1U << r);
      multipliers[r] = is_live(r) ? strip_[0][r] * reciprocal : 0;
    }
#pragma unroll
    for (int j = 1; j < kLeft; ++j) {
#pragma unroll
      for (int r = 0; r < kRows; ++r) strip_[j - 1][r] = strip_[j][r] - multipliers[r] * u[j];
    }

    out.store(multipliers);
    if (threadIdx.x == 0) shared_.pivots[col - begin_] = pivot_row;
    if (blockIdx.x == 0 && threadIdx.x < last - col) top(col, col + threadIdx.x) = entry;
  }

  template <int kLeft>
  __device__ void offer_best_row(int col) {
    Key key = 0;
    int best = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Key next = is_live(r) ? key_of(strip_[0][r]) : 0;
      if (next > key) key = next, best = r;
    }
    const bool leads_warp = leaders(key) >> lane_id() == 1;
    Key* const warp_keys = shared_.warp_keys[col & 1];
    if (leads_warp) warp_keys[warp_id()] = key;
    __syncthreads();
    if (leaders(lane_id() < blockDim.x / kWarp ? warp_keys[lane_id()] : 0, blockDim.x / kWarp) >> warp_id() !=
        1)
      return;

    if (leads_warp) {
      // Volatile keeps the stores single: pairing them would take more moves between registers than it saves.
      volatile double* const values = shared_.offer.values;
      shared_.offer.key = key;
      shared_.offer.row = key == 0 ? kNoRow : Cursor::row(best);
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        if (r != best) continue;
#pragma unroll
        for (int j = 0; j < kLeft; ++j) values[j] = strip_[j][r];
      }
    }
    __syncwarp();
    election_.template publish<kLeft>(shared_.offer);
  }

  /// U12 = L11^-1 A12 for the strip at `first`. Every block solves it for itself, a column to a thread.
  __device__ void solve_upper_rows(int first) {
    const int width = end_ - first;
    const int i = threadIdx.x % kWidth;
    const int source = shared_.pivots[first - begin_ + i];
    copy_batched<kWidth, int>(
        threadIdx.x / kWidth, blockDim.x / kWidth, width, [&](int j) { return fetch(source, first + j); },
        [&](int j, double value) { shared_.upper[i][j] = value; });
    __syncthreads();
    if (const int j = kWidth + threadIdx.x; j < width) {
      double column[kWidth];
#pragma unroll
      for (int i = 0; i < kWidth; ++i) {
        column[i] = shared_.upper[i][j];
#pragma unroll
        for (int k = 0; k < i; ++k) column[i] -= shared_.upper[i][k] * column[k];
      }
#pragma unroll
      for (int i = 0; i < kWidth; ++i) shared_.upper[i][j] = column[i];
    }
    __syncthreads();
    for (int i = blockIdx.x; i < kWidth; i += gridDim.x) {
      if (const int j = kWidth + threadIdx.x; j < width) top(first + i, first + j) = shared_.upper[i][j];
    }
  }

  /// A22 -= L21 U12 from column `last` on, with L21 in the registers.
  __device__ void update_later_strips(int last) {
    constexpr int kGroup = kWidth / 8 > 2 ? kWidth / 8 : 2;
    // The strip's own pivot rows are dead too, though they have multipliers.
#pragma unroll
    for (int k = 0; k < kWidth; ++k) {
#pragma unroll
      for (int r = 0; r < kRows; ++r) strip_[k][r] = is_live(r) ? strip_[k][r] : 0;
    }
    Cursor in(panel_.body, last);
    Cursor out = in;
    const int count = end_ - last;
    double next[kGroup][kRows];
#pragma unroll
    for (int j = 0; j < kGroup; ++j) in.load(next[j], j < count);
    for (int group = 0; group < count; group += kGroup) {
      double values[kGroup][kRows];
#pragma unroll
      for (int j = 0; j < kGroup; ++j) {
#pragma unroll
        for (int r = 0; r < kRows; ++r) values[j][r] = next[j][r];
        in.load(next[j], group + kGroup + j < count);
      }
      __syncwarp();  // Keeps those loads ahead of the arithmetic that hides them.
#pragma unroll
      for (int k = 0; k < kWidth; ++k) {
        const auto* const u = reinterpret_cast<const double2*>(&shared_.upper[k][kWidth + group]);
#pragma unroll
        for (int j = 0; j < kGroup; j += 2) {
          const double2 pair = u[j / 2];
#pragma unroll
          for (int r = 0; r < kRows; ++r) {
            values[j][r] -= strip_[k][r] * pair.x;
            values[j + 1][r] -= strip_[k][r] * pair.y;
          }
        }
      }
#pragma unroll
      for (int j = 0; j < kGroup; ++j) out.store(values[j], group + j < count);
    }
  }

  /// Completes the leaf's rows of the top: their multipliers, and their columns beyond the leaf.
  __device__ void copy_pivot_rows() {
    const int count = end_ - begin_;
    const int width = panel_.top.cols;
    if (blockIdx.x == 0 && threadIdx.x < count)
      panel_.pivots[begin_ + threadIdx.x] = shared_.pivots[threadIdx.x];
    const int warps = blockDim.x / kWarp;
    for (int i = blockIdx.x * warps + warp_id(); i < count; i += gridDim.x * warps) {
      const int diagonal = begin_ + i;
      const int source = shared_.pivots[i];
      const auto column = [&](int k) { return k < diagonal ? k : k + (end_ - diagonal); };
      copy_batched<8, int>(
          lane_id(), kWarp, width - (end_ - diagonal),
          [&](int k) { return source == kNoRow ? 0 : fetch(source, column(k)); },
          [&](int k, double value) { top(diagonal, column(k)) = value; });
    }
  }

  Shared& shared_;
  Election election_;
  const PanelView panel_;
  const int begin_;
  const int end_;
  unsigned live_ = 0;  ///< A bit for each of my rows.
  double strip_[kWidth][kRows];
};

/// A block needs at least a thread for each column of the leaf.
template <int kWidth, template <int> class Election>
__global__ void __launch_bounds__(kLeafThreads, 1)
    leaf_kernel(PanelView panel, int begin, int end, Postage postage) {
  using Work = Leaf<kWidth, Election<kWidth>>;
  __shared__ typename Work::Shared shared;
  Work(shared, panel, begin, end, postage).factor();
}

}  // namespace hpl::cuda
