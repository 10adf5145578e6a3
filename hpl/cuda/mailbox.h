// How the blocks of the leaf kernel, and the host, pass pivot candidates through memory without fences.

#pragma once

#include <cstdint>

#include "hpl/core/backend.h"

namespace hpl::cuda {

inline constexpr int kWidestStrip = 32;
inline constexpr int kMostLeafBlocks = 256;

/// 64 bits of data, each half stamped with the round that it belongs to. A half is read and written
/// atomically, so a reader that polls until both stamps match has the data, whatever the order of stores.
struct alignas(16) Packet {
  std::uint64_t low;
  std::uint64_t high;

  HPL_HOST_DEVICE static Packet of(std::uint64_t data, std::uint32_t round) {
    return {data << 32 | round, data >> 32 << 32 | round};
  }
  HPL_HOST_DEVICE bool is_from(std::uint32_t round) const {
    return static_cast<std::uint32_t>(low) == round && static_cast<std::uint32_t>(high) == round;
  }
  HPL_HOST_DEVICE std::uint64_t data() const { return high >> 32 << 32 | low >> 32; }
};

/// A row, from the pivot column on.
struct Letter {
  Packet values[kWidestStrip];
  Packet row;
};
static_assert(kWidestStrip <= PivotPeers::kMostValues);

/// In device memory. Rounds alternate between two sets of slots: a block can be one round ahead of another,
/// but not two.
struct GridMailbox {
  Packet keys[2][kMostLeafBlocks];
  Letter offers[2][kMostLeafBlocks];
  Letter verdict;
};

/// In mapped host memory, for pivots that are agreed with other ranks.
struct HostMailbox {
  Letter offer;
  Letter verdict;
};

}  // namespace hpl::cuda
