#include <algorithm>
#include <cmath>
#include <cstring>

#include "hpl/cuda/gpu_attribute.h"
#include "hpl/cuda/leaf.h"
#include "hpl/cuda/leaf_kernel.cuh"
#include "hpl/cuda/memory.h"

namespace hpl::cuda {
namespace {

using Kernel = void (*)(PanelView, int, int, Postage);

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
  // The update between strips needs the whole of the pivot rows, which peers do not send.
  return strip_width(rows) * (with_peers ? 1 : 2);
}

void LeafFactor::factor(PanelView panel, Range cols, PivotPeers* peers) {
  const Index rows = panel.body.rows;
  int begin = static_cast<int>(cols.begin);
  int end = static_cast<int>(cols.end);
  Postage postage{static_cast<GridMailbox*>(grid_mailbox_.get()),
                  peers ? static_cast<HostMailbox*>(host_mailbox_.get()) : nullptr, next_round_};
  void* arguments[] = {&panel, &begin, &end, &postage};
  if (!peers && rows <= largest_cluster_ * rows_per_block(kWidestStrip)) {
    return launch_cluster(stream_, largest_cluster_, rows, arguments);
  }

  // The blocks wait for one another, so they must all be resident: a cooperative launch promises that.
  const int width = strip_width(rows);
  const dim3 blocks(std::max<Index>(1, divide_up(rows, rows_per_block(width))));
  HPL_CUDA(cudaLaunchCooperativeKernel, reinterpret_cast<const void*>(grid_kernel(width)), blocks,
           dim3(kLeafThreads), arguments, 0, stream_);
  // There is a round for each column, and one after each strip.
  next_round_ += cols.size() + divide_up(cols.size(), width);
  for (int i = 0; peers && i < end - begin; ++i) relay(*peers, end - begin - i, postage.first_round + i);
}

/// Takes the running kernel's best row to the other ranks, and brings it the winner.
void LeafFactor::relay(PivotPeers& peers, int count, std::uint32_t round) const {
  const auto get = [&](const volatile Packet& slot) {
    constexpr int kPollsBetweenChecks = 1 << 16;
    for (int polls = 1;; ++polls) {
      if (const Packet packet{slot.low, slot.high}; packet.is_from(round)) return packet.data();
      if (polls % kPollsBetweenChecks != 0) continue;
      if (const cudaError_t status = cudaStreamQuery(stream_); status != cudaErrorNotReady) {
        check(status, "the panel kernel");
      }
      polls = 0;
    }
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
