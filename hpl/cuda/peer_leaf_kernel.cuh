// The leaf of the panel's recursion when each pivot must be agreed with other ranks.
//
// Most of such a leaf's time is spent waiting for the network. The leaf that keeps its strip in registers
// would hold every multiprocessor meanwhile, if the panel is tall. This one takes a few, leaves the others to
// the trailing update, and reads the strip from the cache again for each column.
//
// It works in Crout's order, which writes least. A column is brought up to date only when its turn comes, and
// a row only when it is offered as a pivot.

#pragma once

#include "hpl/cuda/election.cuh"
#include "hpl/cuda/pivot_rows.cuh"

namespace hpl::cuda {

inline constexpr int kPeerLeafThreads = 1024;
inline constexpr int kPeerLeafWidth = kWarp;
inline constexpr int kMostPeerLeafRowsPerBlock = 32768;

class PeerLeaf {
 public:
  using Election = GridElection<kPeerLeafWidth>;

  struct Shared {
    double upper[kPeerLeafWidth][kPeerLeafWidth + 1];  ///< U by columns, padded against bank conflicts.
    Candidate<kPeerLeafWidth> offer;
    Election::Shared election;
    Key warp_keys[kPeerLeafThreads / kWarp];
    int warp_rows[kPeerLeafThreads / kWarp];
    int pivots[kPeerLeafWidth];
    unsigned
        dead[kMostPeerLeafRowsPerBlock / kWarp];  ///< A bit for each row of the block that has been a pivot.
  };

  __device__ PeerLeaf(Shared& shared, PanelView panel, int begin, int end, Postage postage)
      : shared_(shared),
        election_(shared.election, postage),
        panel_(panel),
        begin_(begin),
        width_(end - begin) {
    const int share = round_up(divide_up(panel.body.rows, gridDim.x), 2 * kWarp);
    first_row_ = blockIdx.x * share;
    end_row_ = min(first_row_ + share, static_cast<int>(panel.body.rows));
  }

  __device__ void factor() {
    for (int word = threadIdx.x; word < kMostPeerLeafRowsPerBlock / kWarp; word += blockDim.x)
      shared_.dead[word] = 0;
    __syncthreads();
    for (int col = threadIdx.x; col < begin_; col += blockDim.x) mark_dead(panel_.pivots[col]);
    __syncthreads();

    double inverse = 0;
    for (int j = 0; j < width_; ++j) {
      offer(update_column(j, inverse), j);
      const Candidate<kPeerLeafWidth>& pivot = election_.winner();
      inverse = pivot.inverse;
      keep(pivot, j);
      __syncthreads();
    }
    for (int row = first_row_ + 2 * threadIdx.x; row < end_row_; row += 2 * blockDim.x) {
      pair_at(row, width_ - 1) = multipliers(pair_at(row, width_ - 1), row, inverse);
    }
    election_.barrier();
    copy_pivot_rows(panel_, begin_, begin_ + width_, shared_.pivots);
  }

 private:
  struct Nominee {
    Key key;
    int row;
  };

  /// Columns count from the start of the leaf.
  __device__ double& entry(int row, int j) const {
    return panel_.body.data[(begin_ + j) * panel_.body.stride + row];
  }
  __device__ double2& pair_at(int row, int j) const { return reinterpret_cast<double2&>(entry(row, j)); }

  __device__ bool is_live(int row) const {
    const int place = row - first_row_;
    return row < end_row_ && (shared_.dead[place / kWarp] >> place % kWarp & 1) == 0;
  }

  __device__ void mark_dead(int row) {
    const int place = row - first_row_;
    if (place >= 0 && row < end_row_) atomicOr(&shared_.dead[place / kWarp], 1U << place % kWarp);
  }

  __device__ double2 multipliers(double2 pair, int row, double inverse) const {
    return {is_live(row) ? pair.x * inverse : 0, is_live(row + 1) ? pair.y * inverse : 0};
  }

  /// Divides column j - 1 by its pivot, whose `inverse` is given, and brings column j up to date.
  __device__ Nominee update_column(int j, double inverse) const {
    constexpr int kLoadsInFlight = 6;
    Nominee best{0, kNoRow};
    for (int row = first_row_ + 2 * threadIdx.x; row < end_row_; row += 2 * blockDim.x) {
      double2 value = pair_at(row, j);
      copy_batched<kLoadsInFlight, int>(
          0, 1, j, [&](int k) { return pair_at(row, k); },
          [&](int k, double2 lower) {
            if (k == j - 1) pair_at(row, k) = lower = multipliers(lower, row, inverse);
            value.x -= lower.x * shared_.upper[j][k];
            value.y -= lower.y * shared_.upper[j][k];
          });
      pair_at(row, j) = value;
      if (is_live(row) && key_of(value.x) > best.key) best = {key_of(value.x), row};
      if (is_live(row + 1) && key_of(value.y) > best.key) best = {key_of(value.y), row + 1};
    }
    return best;
  }

  /// Publishes the best of the block's nominees, as the row of U that it would become.
  __device__ void offer(Nominee nominee, int j) {
    static_assert(kPeerLeafThreads == kWarp * kWarp);
    if (lane_id() == best_lane(nominee.key, kWarp)) {
      shared_.warp_keys[warp_id()] = nominee.key;
      shared_.warp_rows[warp_id()] = nominee.row;
    }
    __syncthreads();
    if (warp_id() != 0) return;

    const int row = shared_.warp_rows[best_lane(shared_.warp_keys[lane_id()], kWarp)];
    const int col = lane_id();
    double value = row != kNoRow && col < width_ ? entry(row, col) : 0;
    for (int k = 0; k < j; ++k) {
      const double lower = __shfl_sync(kAllLanes, value, k);
      if (col > j && col < width_) value -= lower * shared_.upper[col][k];
    }
    shared_.offer.values[(col + kWarp - j) % kWarp] = value;
    if (col == 0) shared_.offer.row = row;
    __syncwarp();
    election_.publish<kPeerLeafWidth>(shared_.offer);
  }

  __device__ void keep(const Candidate<kPeerLeafWidth>& pivot, int j) {
    if (threadIdx.x == 0) mark_dead(shared_.pivots[j] = pivot.row);
    const int col = j + threadIdx.x;
    if (col >= width_) return;
    const double value = shared_.upper[col][j] = pivot.values[threadIdx.x];
    if (blockIdx.x == 0) top_entry(panel_, begin_ + j, begin_ + col) = pivot.row == kNoRow ? 0 : value;
  }

  Shared& shared_;
  Election election_;
  const PanelView panel_;
  const int begin_;
  const int width_;
  int first_row_;
  int end_row_;
};

__global__ void __launch_bounds__(kPeerLeafThreads, 1)
    peer_leaf_kernel(PanelView panel, int begin, int end, Postage postage) {
  __shared__ PeerLeaf::Shared shared;
  PeerLeaf(shared, panel, begin, end, postage).factor();
}

}  // namespace hpl::cuda
