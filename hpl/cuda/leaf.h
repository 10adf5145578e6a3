// Backend::factor_leaf on the current GPU: chooses the kernel's shape, launches it, and stands between it
// and the other ranks.

#pragma once

#include <cuda_runtime_api.h>

#include "hpl/core/backend.h"
#include "hpl/cuda/mailbox.h"

namespace hpl::cuda {

class LeafFactor {
 public:
  /// Uses thread block clusters if allowed and if the GPU and the compiled code have them.
  LeafFactor(cudaStream_t stream, bool allow_clusters);

  Index tallest_panel() const;
  Index leaf_width(Index rows, bool with_peers) const;
  void factor(PanelView panel, Range cols, PivotPeers* peers);

 private:
  /// The taller the panel, the narrower the strip that the registers can hold.
  int strip_width(Index rows) const;
  void factor_with_peers(PanelView panel, Range cols, PivotPeers& peers);
  void relay(PivotPeers& peers, int count, std::uint32_t round) const;

  cudaStream_t stream_;
  int most_blocks_;
  int largest_cluster_;  ///< 0 without clusters.
  Resource grid_mailbox_;
  Resource host_mailbox_;
  std::uint32_t next_round_ = 1;
};

}  // namespace hpl::cuda
