#include <algorithm>
#include <cmath>
#include <cstring>

#include "hpl/core/wait.h"
#include "hpl/cuda/gpu_attribute.h"
#include "hpl/cuda/leaf.h"
#include "hpl/cuda/leaf_kernel.cuh"
#include "hpl/cuda/memory.h"
#include "hpl/cuda/peer_leaf_kernel.cuh"

namespace hpl::cuda {
namespace {

using Kernel = void (*)(PanelView, int, int, Postage);

/// The arguments of a Kernel, as the calls that launch one take them.
struct LeafArguments {
  LeafArguments(PanelView panel, Range cols, Postage postage)
      : panel(panel),
        begin(static_cast<int>(cols.begin)),
        end(static_cast<int>(cols.end)),
        postage(postage) {}
  LeafArguments(const LeafArguments&) = delete;

  PanelView panel;
  int begin;
  int end;
  Postage postage;
  void* list[4] = {&panel, &begin, &end, &postage};
};

constexpr int kNarrowestStrip = 4;
constexpr Kernel kClusterKernel = leaf_kernel<kWidestStrip, ClusterElection>;

constexpr Index rows_per_thread(int strip_width) { return kValuesPerThread / strip_width; }
constexpr Index rows_per_block(int strip_width) { return kLeafThreads * rows_per_thread(strip_width); }

Kernel grid_kernel(int strip_width) {
  switch (strip_width) {
    case 32:
      return leaf_kernel<32, GridElection>;
    case 16:
      return leaf_kernel<16, GridElection>;
    case 8:
      return leaf_kernel<8, GridElection>;
    default:
      return leaf_kernel<kNarrowestStrip, GridElection>;
  }
}

/// One of the two sizes that ClusterElection takes, or 0.
int find_largest_cluster() {
  cudaFuncAttributes compiled{};
  HPL_CUDA(cudaFuncGetAttributes, &compiled, kClusterKernel);
  int size = 0;
#if HPL_CLUSTER_TOOLKIT
  if (compiled.ptxVersion < 90) return 0;
  HPL_CUDA(cudaFuncSetAttribute, kClusterKernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  cudaLaunchConfig_t config{dim3(kLargestCluster), dim3(kLeafThreads)};
  HPL_CUDA(cudaOccupancyMaxPotentialClusterSize, &size, kClusterKernel, &config);
#endif
  return size >= kLargestCluster ? kLargestCluster : size >= kLargestCluster / 2 ? kLargestCluster / 2 : 0;
}

/// Spreads the rows as thinly as the cluster allows, for the multiply-adds are on the critical path.
void launch_cluster(cudaStream_t stream, int largest_cluster, Index rows, void** arguments) {
#if HPL_CLUSTER_TOOLKIT
  constexpr Index kFewestThreads = 4 * kWarp;
  const Index busy_threads = divide_up(rows, rows_per_thread(kWidestStrip));
  const unsigned blocks =
      busy_threads <= kLargestCluster / 2 * kFewestThreads ? kLargestCluster / 2 : largest_cluster;
  const Index threads = std::max(kFewestThreads, round_up(divide_up(busy_threads, blocks), kWarp));

  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {blocks, 1, 1};
  const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), 0, stream, &cluster, 1};
  HPL_CUDA(cudaLaunchKernelExC, &config, reinterpret_cast<const void*>(kClusterKernel), arguments);
#endif
}

/// The blocks wait for one another, so they must all be resident: a cooperative launch promises that.
void launch_resident(cudaStream_t stream, Kernel kernel, Index blocks, int threads, void** arguments) {
  HPL_CUDA(cudaLaunchCooperativeKernel, reinterpret_cast<const void*>(kernel),
           dim3(std::max<Index>(1, blocks)), dim3(threads), arguments, 0, stream);
}

Resource allocate_mapped(std::size_t bytes) {
  void* memory = nullptr;
  HPL_CUDA(cudaHostAlloc, &memory, bytes, cudaHostAllocMapped);
  return {std::memset(memory, 0, bytes), cudaFreeHost};
}

}  // namespace

LeafFactor::LeafFactor(cudaStream_t stream, bool allow_clusters)
    : stream_(stream),
      most_blocks_(std::min(gpu_attribute(cudaDevAttrMultiProcessorCount), kMostLeafBlocks)),
      largest_cluster_(allow_clusters ? find_largest_cluster() : 0),
      grid_mailbox_(allocate(sizeof(GridMailbox))),
      host_mailbox_(allocate_mapped(sizeof(HostMailbox))) {
  HPL_CUDA(cudaMemsetAsync, grid_mailbox_.get(), 0, sizeof(GridMailbox), stream);
}

Index LeafFactor::tallest_panel() const { return most_blocks_ * rows_per_block(kNarrowestStrip); }

int LeafFactor::strip_width(Index rows) const {
  int width = kWidestStrip;
  while (width > kNarrowestStrip && rows > most_blocks_ * rows_per_block(width)) width /= 2;
  return width;
}

Index LeafFactor::leaf_width(Index rows, bool with_peers) const {
  return with_peers ? kPeerLeafWidth : 2 * strip_width(rows);
}

void LeafFactor::factor(PanelView panel, Range cols, PivotPeers* peers) {
  if (peers) return factor_with_peers(panel, cols, *peers);
  const Index rows = panel.body.rows;
  LeafArguments arguments(panel, cols,
                          {static_cast<GridMailbox*>(grid_mailbox_.get()), nullptr, next_round_});
  if (rows <= largest_cluster_ * rows_per_block(kWidestStrip)) {
    return launch_cluster(stream_, largest_cluster_, rows, arguments.list);
  }
  const int width = strip_width(rows);
  launch_resident(stream_, grid_kernel(width), divide_up(rows, rows_per_block(width)), kLeafThreads,
                  arguments.list);
  // There is a round for each column, and one after each strip.
  next_round_ += cols.size() + divide_up(cols.size(), width);
}

void LeafFactor::factor_with_peers(PanelView panel, Range cols, PivotPeers& peers) {
  // A block holds its multiprocessor until the leaf is done, so seven in eight are left to the update.
  const Index rows = panel.body.rows;
  const Index blocks = std::max(std::min<Index>(divide_up(rows, 2 * kPeerLeafThreads), most_blocks_ / 8),
                                divide_up(rows, kMostPeerLeafRowsPerBlock));
  LeafArguments arguments(panel, cols,
                          {static_cast<GridMailbox*>(grid_mailbox_.get()),
                           static_cast<HostMailbox*>(host_mailbox_.get()), next_round_});
  launch_resident(stream_, peer_leaf_kernel, blocks, kPeerLeafThreads, arguments.list);
  for (auto left = static_cast<int>(cols.size()); left > 0; --left) relay(peers, left, next_round_++);
  ++next_round_;  // The kernel's last barrier.
}

/// Takes the running kernel's best row to the other ranks, and brings it the winner.
void LeafFactor::relay(PivotPeers& peers, int count, std::uint32_t round) const {
  const auto get = [&](const volatile Packet& slot) {
    constexpr unsigned kPollsBetweenChecks = 1 << 12;
    Packet packet{slot.low, slot.high};
    if (packet.is_from(round)) return packet.data();
    unsigned polls = 0;
    wait_until(Awaited::kDevice, [&] {
      if (++polls % kPollsBetweenChecks == 0) is_done(cudaStreamQuery(stream_), "the panel kernel");
      packet = {slot.low, slot.high};
      return packet.is_from(round);
    });
    return packet.data();
  };
  const auto put = [&](volatile Packet& slot, std::uint64_t data) {
    const Packet packet = Packet::of(data, round);
    slot.low = packet.low;
    slot.high = packet.high;
  };

  HostMailbox& mailbox = *static_cast<HostMailbox*>(host_mailbox_.get());
  std::uint64_t words[kWidestStrip] = {};
  double values[kWidestStrip];
  const auto row = static_cast<int>(get(mailbox.offer.row));
  for (int j = 0; j < count; ++j) words[j] = get(mailbox.offer.values[j]);
  std::memcpy(values, words, sizeof values);
  const Index winner = peers.agree(std::fabs(values[0]), row, values, count) ? row : kNoRow;
  std::memcpy(words, values, sizeof values);
  for (int j = 0; j < kWidestStrip; ++j) put(mailbox.verdict.values[j], words[j]);
  put(mailbox.verdict.row, winner);
}

}  // namespace hpl::cuda
