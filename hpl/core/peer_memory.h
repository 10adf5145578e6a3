// Lets a rank read the GPU memory of other ranks on its node.

#pragma once

#include <array>
#include <cstddef>

namespace hpl {

/// A pointer in a form that can be sent to another process.
struct PortableAddress {
  std::array<char, 64> allocation{};
  std::size_t offset = 0;
};

class PeerMemory {
 public:
  virtual ~PeerMemory() = default;

  /// `data` lies anywhere in one of the back end's allocations.
  virtual PortableAddress describe(const void* data) = 0;
  /// The pointer lasts until another allocation of the same peer is mapped.
  virtual const void* map(int peer, const PortableAddress& address) = 0;
};

}  // namespace hpl
