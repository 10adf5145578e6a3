#include "hpl/app/placement.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "hpl/core/format.h"
#include "hpl/cpu/cores.h"
#include "hpl/cpu/host.h"

namespace hpl {

std::vector<Placement> gather_placements(const Communicator& ranks, const BackendTraits& backend,
                                         bool far_from_gpu) {
  const std::vector<int> nodes = ranks.gather_all(static_cast<int>(ranks.node().min(ranks.rank())));
  const std::vector<std::string> hosts = ranks.gather_all(host::name());
  const std::vector<std::string> devices = ranks.gather_all(backend.device);
  const std::vector<std::string> uuids = ranks.gather_all(backend.uuid);
  const std::vector<std::string> cores = ranks.gather_all(list_cores(allowed_cores()));
  const std::vector<int> far = ranks.gather_all(far_from_gpu ? 1 : 0);
  std::vector<Placement> placements(nodes.size());
  for (std::size_t i = 0; i < placements.size(); ++i)
    placements[i] = {nodes[i], hosts[i], devices[i], uuids[i], cores[i], far[i] != 0};
  return placements;
}

int ranks_on_gpu(const std::vector<Placement>& placements, int rank) {
  const std::string& uuid = placements[rank].uuid;
  if (uuid.empty()) return 0;
  return static_cast<int>(std::count_if(placements.begin(), placements.end(),
                                        [&](const Placement& other) { return other.uuid == uuid; }));
}

void check_gpu_counts(const std::vector<Placement>& placements) {
  struct Node {
    std::string host;
    std::set<std::string> gpus;
    std::size_t ranks = 0;
  };
  std::map<int, Node> nodes;
  std::size_t most = 0;
  for (const Placement& placement : placements) {
    Node& node = nodes[placement.node];
    node.host = placement.host;
    node.gpus.insert(placement.uuid);
    ++node.ranks;
    most = std::max(most, node.gpus.size());
  }

  std::string short_nodes;
  for (const auto& entry : nodes) {
    const Node& node = entry.second;
    if (node.gpus.size() >= std::min(most, node.ranks)) continue;
    short_nodes += format("%s%s has %zu for %zu ranks", short_nodes.empty() ? "" : ", ", node.host.c_str(),
                          node.gpus.size(), node.ranks);
  }
  if (short_nodes.empty()) return;
  throw std::runtime_error(
      format("other nodes have %zu GPUs, but %s. Look at `nvidia-smi -L` there; then leave such a node out, "
             "or start only as many ranks on it as it has GPUs",
             most, short_nodes.c_str()));
}

}  // namespace hpl
