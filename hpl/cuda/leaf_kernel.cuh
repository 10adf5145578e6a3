// The leaf of the panel's recursion: partial pivoting on up to two strips of columns in one launch.
//
// A strip lives in registers, a few rows to each thread, and each of its columns costs one election. The
// kernel updates the second strip itself: for so thin a product, that beats three more launches, each of
// which must win its multiprocessors back from the trailing update. For any wider one, cuBLAS is faster.
//
// A row that has been a pivot, or that only pads the panel, is dead. It goes through the same loads and
// stores as its neighbour, but is never offered, and only columns that are no longer wanted are stored.

#pragma once

#include "hpl/cuda/election.cuh"
#include "hpl/cuda/pivot_rows.cuh"

namespace hpl::cuda {

inline constexpr int kLeafThreads = 256;
inline constexpr int kValuesPerThread = 64;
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

  __device__ RowCursor(MatrixView body, int col) : stride_(body.stride), rows_(body.rows) {
    // Hides the stride from the optimiser, which would keep every column's address in registers for reuse.
    asm volatile("" : "+l"(stride_));
    at_ = body.data + col * stride_ + row(0);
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
  static constexpr int kLeafWidth = 2 * kWidth;
  using Cursor = RowCursor<kRows>;

  struct Shared {
    // The first strip's pivot rows: L11 by columns, and U12 by rows, padded against bank conflicts.
    alignas(16) double lower[kWidth][kWidth];
    alignas(16) double upper[kWidth][kWidth + 2];
    Candidate<kWidth> offer;
    typename Election::Shared election;
    Key warp_keys[2][kLeafThreads / kWarp];
    int pivots[kLeafWidth];
    bool dead[kRows * kLeafThreads];
  };

  __device__ Leaf(Shared& shared, PanelView panel, int begin, int end, Postage postage)
      : shared_(shared), election_(shared.election, postage), panel_(panel), begin_(begin), end_(end) {}

  __device__ void factor() {
    load_strip(begin_);
    find_live_rows();
    for (int first = begin_;; first += kWidth) {
      factor_strip(first, min(first + kWidth, end_));
      election_.barrier();
      if (first + kWidth >= end_) break;
      solve_upper_rows(first);
      load_strip(first + kWidth);
      update_next_strip(first);
    }
    copy_pivot_rows(panel_, begin_, end_, shared_.pivots);
  }

 private:
  __device__ bool is_live(int r) const { return live_ >> r & 1; }
  __device__ double& top(int row, int col) const { return top_entry(panel_, row, col); }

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

  __device__ void load_strip(int first) {
    Cursor cursor(panel_.body, first);
#pragma unroll
    for (int j = 0; j < kWidth; ++j) cursor.load(strip_[j], j < end_ - first);
  }

  __device__ void factor_strip(int first, int last) {
    // The columns that are left shift down through the registers, so the later ones need only half.
    const int middle = min(first + kWidth / 2, last);
    Cursor multipliers(panel_.body, first);
    offer<kWidth>(nominate(), first);
    for (int col = first; col < middle; ++col) eliminate<kWidth>(col, last, multipliers);
    for (int col = middle; col < last; ++col) eliminate<kWidth / 2>(col, last, multipliers);
  }

  /// Column `col` is first in the registers and has been offered. At most kLeft columns remain.
  template <int kLeft>
  __device__ void eliminate(int col, int last, Cursor& out) {
    const Candidate<kWidth>& pivot = election_.winner();
    const int pivot_row = pivot.row;
    const double entry = pivot.values[threadIdx.x % kLeft];
    double multipliers[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (Cursor::row(r) == pivot_row) live_ &= ~(1U << r);
      multipliers[r] = is_live(r) ? strip_[0][r] * pivot.inverse : 0;
    }
#pragma unroll
    for (int j = 1; j < kLeft; ++j) {
#pragma unroll
      for (int r = 0; r < kRows; ++r) strip_[j - 1][r] = strip_[j][r] - multipliers[r] * pivot.values[j];
    }
    // Without this the compiler guards the reduction with a branch, and does the shift with a hundred moves.
    __syncwarp();
    const Nominee nominee = nominate();
    if (col + 1 < last) offer<kLeft>(nominee, col + 1);

    // The results are stored while the offers are on their way.
    out.store(multipliers);
    if (threadIdx.x == 0) shared_.pivots[col - begin_] = pivot_row;
    if (blockIdx.x == 0 && threadIdx.x < last - col) top(col, col + threadIdx.x) = entry;
  }

  struct Nominee {
    Key key;
    int r;  ///< Which of my rows.
    double inverse;
    bool leads_warp;
  };

  /// My best row for the column that is first in the registers.
  __device__ Nominee nominate() const {
    Nominee best{};
    double value = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Key key = is_live(r) ? key_of(strip_[0][r]) : 0;
      if (key <= best.key) continue;
      best = {key, r};
      value = strip_[0][r];
    }
    best.inverse = reciprocal(value);  // Now, while the warp waits for its reduction.
    best.leads_warp = leaders(best.key) >> lane_id() == 1;
    return best;
  }

  /// Publishes the best of the block's nominees.
  template <int kLeft>
  __device__ void offer(Nominee nominee, int col) {
    const int warps = blockDim.x / kWarp;
    Key* const warp_keys = shared_.warp_keys[col & 1];
    if (nominee.leads_warp) warp_keys[warp_id()] = nominee.key;
    __syncthreads();
    if (leaders(lane_id() < warps ? warp_keys[lane_id()] : 0, warps) >> warp_id() != 1) return;

    if (nominee.leads_warp) {
      // Volatile keeps the stores single: pairing them would take more moves between registers than it saves.
      volatile double* const values = shared_.offer.values;
      shared_.offer.inverse = nominee.inverse;
      shared_.offer.row = nominee.key == 0 ? kNoRow : Cursor::row(nominee.r);
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        if (r != nominee.r) continue;
#pragma unroll
        for (int j = 0; j < kLeft; ++j) values[j] = strip_[j][r];
      }
    }
    __syncwarp();
    election_.template publish<kLeft>(shared_.offer);
  }

  /// U12 = L11^-1 A12. Every block solves it for itself, a column to a thread.
  __device__ void solve_upper_rows(int first) {
    const int count = end_ - first - kWidth;
    const int row = threadIdx.x % kWidth;
    const int source = shared_.pivots[row];
    copy_batched<kWidth / 2, int>(
        threadIdx.x / kWidth, blockDim.x / kWidth, kWidth + count,
        [&](int j) { return j < row || j >= kWidth ? fetch(panel_, source, first + j) : 0; },
        [&](int j, double value) {
          (j < kWidth ? shared_.lower[j][row] : shared_.upper[row][j - kWidth]) = value;
        });
    __syncthreads();
    if (const int j = threadIdx.x; j < count) {
      double column[kWidth];
#pragma unroll
      for (int i = 0; i < kWidth; ++i) column[i] = shared_.upper[i][j];
#pragma unroll
      for (int k = 0; k < kWidth; ++k) {
        shared_.upper[k][j] = column[k];
#pragma unroll
        for (int i = k + 1; i < kWidth; ++i) column[i] -= shared_.lower[k][i] * column[k];
      }
    }
    __syncthreads();
    for (int i = blockIdx.x; i < kWidth && threadIdx.x < count; i += gridDim.x) {
      top(first + i, first + kWidth + threadIdx.x) = shared_.upper[i][threadIdx.x];
    }
  }

  /// A22 -= L21 U12, with A22 in the registers. L21 streams past, fetched kAhead columns early.
  __device__ void update_next_strip(int first) {
    constexpr int kAhead = kWidth / 4;
    Cursor cursor(panel_.body, first);
    double coming[kAhead][kRows];
#pragma unroll
    for (int k = 0; k < kAhead; ++k) cursor.load(coming[k]);
#pragma unroll 1
    for (int done = 0; done < kWidth; done += kAhead) {
#pragma unroll
      for (int k = 0; k < kAhead; ++k) {
        const auto* const u = reinterpret_cast<const double2*>(shared_.upper[done + k]);
#pragma unroll
        for (int j = 0; j < kWidth; j += 2) {
          const double2 pair = u[j / 2];
#pragma unroll
          for (int r = 0; r < kRows; ++r) {
            strip_[j][r] -= coming[k][r] * pair.x;
            strip_[j + 1][r] -= coming[k][r] * pair.y;
          }
        }
        cursor.load(coming[k], done + kAhead < kWidth);
      }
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
