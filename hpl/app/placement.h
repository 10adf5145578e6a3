// Where each rank of a run computes.

#pragma once

#include <string>
#include <vector>

#include "hpl/comm/communicator.h"
#include "hpl/core/backend.h"

namespace hpl {

struct Placement {
  int node = 0;  ///< The same for the ranks that can share memory.
  std::string host;
  std::string device;
  std::string uuid;  ///< Empty on a CPU.
  std::string cores;
  bool far_from_gpu = false;
};

/// Collective. Every rank's, in rank order.
std::vector<Placement> gather_placements(const Communicator& ranks, const BackendTraits& backend,
                                         bool far_from_gpu);

/// How many ranks use the GPU of `rank`, itself included; 0 on a CPU.
int ranks_on_gpu(const std::vector<Placement>& placements, int rank);

/// Throws if the ranks of some node must share GPUs while another node has more of them. Such a node has
/// usually lost one, and would halve the memory and the speed of every rank.
void check_gpu_counts(const std::vector<Placement>& placements);

}  // namespace hpl
