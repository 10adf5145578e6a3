// How the blocks of the leaf kernel elect each pivot. Every block offers its best row to all the others, and
// each picks the same winner for itself, so an election costs one trip between multiprocessors.
//
// Both kinds of election are used alike. In each round one warp of every block calls publish<n>(), where n
// values matter, and then all threads call winner(), with a block barrier between one round and the next
// publish(). barrier() makes the global stores of every block visible to the others.

#pragma once

#include "hpl/cuda/device.cuh"
#include "hpl/cuda/mailbox.h"

// st.async came with CUDA 12.1.
#define HPL_CLUSTER_TOOLKIT (CUDART_VERSION >= 12010)

namespace hpl::cuda {

/// Orders rows by the magnitude of their entry, as integers. Zero is no row at all; NaN comes first.
using Key = std::uint64_t;

__device__ inline Key key_of(double value) { return __double_as_longlong(value) | Key{1} << 63; }

/// To the last bit or so, and without the branches of a division. A denormal counts as zero.
__device__ inline double reciprocal(double value) {
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  const double error = fma(-value, guess, 1.0);
  guess = fma(guess, fma(error, error, error), guess);
  return fma(guess, fma(-value, guess, 1.0), guess);
}

template <int kWidth>
struct alignas(16) Candidate {
  double inverse;  ///< Of values[0].
  Index row;
  double values[kWidth];

  __device__ Key key() const {
    const Key own = key_of(values[0]);
    return row == kNoRow ? 0 : own;
  }
};

__device__ inline unsigned warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kAllLanes, value);
#else
  for (int gap = kWarp / 2; gap > 0; gap /= 2) value = max(value, __shfl_xor_sync(kAllLanes, value, gap));
  return value;
#endif
}

/// Those of the first `count` lanes that have the largest key, as a mask; the last of them wins. The keys of
/// the other lanes must be no larger.
__device__ inline unsigned leaders(Key key, unsigned count = kWarp) {
  const auto upper = static_cast<unsigned>(key >> 32);
  const bool leads = upper == warp_max(upper) && lane_id() < count;
  const unsigned lanes = __ballot_sync(kAllLanes, leads);
  if ((lanes & (lanes - 1)) == 0) return lanes;  // The upper half of the keys nearly always decides.
  const unsigned lower = leads ? static_cast<unsigned>(key) : 0;
  return lanes & __ballot_sync(kAllLanes, lower == warp_max(lower));
}

__device__ inline int best_lane(Key key, unsigned count) { return kWarp - 1 - __clz(leaders(key, count)); }

template <int kWidth>
__device__ const Candidate<kWidth>& best_of(const Candidate<kWidth>* candidates, int count) {
  const Key key = candidates[min(lane_id(), count - 1)].key();
  return candidates[best_lane(key, count)];
}

struct Postage {
  GridMailbox* grid;
  HostMailbox* host;  ///< Null unless other ranks take part.
  std::uint32_t first_round;
};

/// Through global memory, on any GPU. All blocks must be resident, and have a thread for each block.
template <int kWidth>
class GridElection {
 public:
  struct Shared {
    Candidate<kWidth> finalists[kMostLeafBlocks / kWarp];
    Candidate<kWidth> verdict;
  };

  __device__ GridElection(Shared& shared, Postage postage)
      : shared_(shared), grid_(*postage.grid), host_(postage.host), round_(postage.first_round) {}

  template <int kValues>
  __device__ void publish(const Candidate<kWidth>& offer) {
    if (lane_id() == 0) put(grid_.keys[round_ % 2][blockIdx.x], offer.key());
    put(grid_.offers[round_ % 2][blockIdx.x], offer);
  }

  __device__ const Candidate<kWidth>& winner() {
    // Each warp picks a finalist from 32 blocks by their keys, and fetches only that one's row.
    const int finalists = divide_up(gridDim.x, kWarp);
    if (warp_id() < finalists) {
      const Key key = threadIdx.x < gridDim.x ? get(grid_.keys[round_ % 2][threadIdx.x]) : 0;
      const int best = best_lane(key, gridDim.x - warp_id() * kWarp);
      get(grid_.offers[round_ % 2][warp_id() * kWarp + best], shared_.finalists[warp_id()]);
    }
    __syncthreads();
    const Candidate<kWidth>& best =
        finalists == 1 ? shared_.finalists[0] : best_of(shared_.finalists, finalists);
    if (host_) consult_host(best);
    ++round_;
    return host_ ? shared_.verdict : best;
  }

  __device__ void barrier() {
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) put(grid_.keys[round_ % 2][blockIdx.x], 0);
    __syncwarp();
    if (threadIdx.x < gridDim.x) get(grid_.keys[round_ % 2][threadIdx.x]);
    __threadfence();
    __syncthreads();
    ++round_;
  }

 private:
  __device__ void consult_host(const Candidate<kWidth>& best) {
    if (warp_id() == 0 && blockIdx.x == 0) {
      put(host_->offer, best);
      get(host_->verdict, shared_.verdict);
      __syncwarp();
      put(grid_.verdict, shared_.verdict);
    } else if (warp_id() == 0) {
      get(grid_.verdict, shared_.verdict);
    }
    __syncthreads();
  }

  __device__ static Packet peek(const Packet& slot) {
    Packet packet;
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(packet.low), "=l"(packet.high)
                 : "l"(&slot)
                 : "memory");
    return packet;
  }

  __device__ void put(Packet& slot, std::uint64_t data) const {
    const Packet packet = Packet::of(data, round_);
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(&slot), "l"(packet.low), "l"(packet.high)
                 : "memory");
  }

  __device__ std::uint64_t get(const Packet& slot) const {
    Packet packet;
    do packet = peek(slot);
    while (!packet.is_from(round_));
    return packet.data();
  }

  // A whole warp sends or fetches a letter.
  __device__ void put(Letter& letter, const Candidate<kWidth>& candidate) const {
    if (lane_id() < kWidth) put(letter.values[lane_id()], __double_as_longlong(candidate.values[lane_id()]));
    if (lane_id() == 0) put(letter.row, candidate.row);
    __syncwarp();  // Before Volta, a lane that went on to poll would starve one that has yet to send.
  }

  __device__ void get(const Letter& letter, Candidate<kWidth>& candidate) const {
    Packet value;
    Packet row;
    do {
      value = peek(letter.values[lane_id() % kWidth]);
      row = peek(letter.row);
    } while (!value.is_from(round_) || !row.is_from(round_));
    const double entry = __longlong_as_double(value.data());
    if (lane_id() < kWidth) candidate.values[lane_id()] = entry;
    if (lane_id() == 0) {
      candidate.inverse = reciprocal(entry);
      candidate.row = row.data();
    }
  }

  Shared& shared_;
  GridMailbox& grid_;
  HostMailbox* host_;
  std::uint32_t round_;
};

inline constexpr int kLargestCluster = 16;

#if HPL_CLUSTER_TOOLKIT && __CUDA_ARCH__ >= 900

/// For a grid that is one cluster, of kLargestCluster blocks or half that: offers are stored straight into
/// every block's shared memory, and counted there by a transaction barrier. Rounds alternate between two
/// inboxes.
template <int kWidth>
class ClusterElection {
 public:
  struct Shared {
    Candidate<kWidth> inbox[2][kLargestCluster];
    std::uint64_t arrivals[2];
  };

  __device__ ClusterElection(Shared& shared, Postage /*postage*/) : shared_(shared) {
    if (threadIdx.x < 2) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(&shared.arrivals[threadIdx.x]))
                   : "memory");
    }
    barrier();
  }

  template <int kValues>
  __device__ void publish(const Candidate<kWidth>& offer) {
    constexpr int kPieces = 1 + kValues / 2;
    static_assert(kPieces <= kWarp);
    const unsigned arrivals = address(&shared_.arrivals[round_ % 2]);
    if (lane_id() < kPieces) {
      const ulonglong2 piece = reinterpret_cast<const ulonglong2*>(&offer)[lane_id()];
      const unsigned slot = address(&shared_.inbox[round_ % 2][blockIdx.x]) + lane_id() * sizeof piece;
#pragma unroll
      for (unsigned block = 0; block < kLargestCluster; ++block) {
        if (block == kLargestCluster / 2 && block == gridDim.x) break;
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [%0], {%1, %2}, [%3];" ::"r"(
                in_block(slot, block)),
            "l"(piece.x), "l"(piece.y), "r"(in_block(arrivals, block))
            : "memory");
      }
    }
    if (lane_id() == 0) {
      const unsigned bytes = gridDim.x * kPieces * sizeof(ulonglong2);
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrivals), "r"(bytes)
                   : "memory");
    }
    __syncwarp();
  }

  __device__ const Candidate<kWidth>& winner() {
    for (unsigned complete = 0; !complete;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
          : "=r"(complete)
          : "r"(address(&shared_.arrivals[round_ % 2])), "r"(round_ / 2 % 2)
          : "memory");
    }
    __syncwarp();
    return best_of(shared_.inbox[round_++ % 2], gridDim.x);
  }

  __device__ void barrier() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

 private:
  __device__ static unsigned address(const void* shared) { return __cvta_generic_to_shared(shared); }

  __device__ static unsigned in_block(unsigned own_address, unsigned block) {
    unsigned remote;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(own_address), "r"(block));
    return remote;
  }

  Shared& shared_;
  unsigned round_ = 0;
};

#else

/// Never launched: the host looks at which architecture the kernel was compiled for.
template <int kWidth>
class ClusterElection : public GridElection<kWidth> {
 public:
  using GridElection<kWidth>::GridElection;
};

#endif

}  // namespace hpl::cuda
