// The transport through NCCL. Each rank queues the same operations in the same order on one stream, so the
// communicators of its row and its column cannot wait for each other.

#include <cstring>
#include <stdexcept>

#include "hpl/comm/nccl.h"
#include "hpl/comm/transport.h"
#include "hpl/core/wait.h"

namespace hpl {
namespace {

nccl::UniqueId share_new_id(const nccl::Library& nccl, const Communicator& ranks) {
  nccl::UniqueId id{};
  const nccl::Result result = ranks.rank() == 0 ? nccl.get_unique_id(&id) : nccl::kSuccess;
  nccl.check(static_cast<nccl::Result>(ranks.max(result)), "ncclGetUniqueId");
  std::string bytes(id.bytes, sizeof id.bytes);
  ranks.broadcast(bytes, 0);
  std::memcpy(id.bytes, bytes.data(), sizeof id.bytes);
  return id;
}

class NcclTransport final : public Transport {
 public:
  NcclTransport(const Communicator& ranks, Backend& backend) : Transport(ranks, backend) {
    nccl_.check(nccl_.comm_init_rank(&comm_, ranks.size(), share_new_id(nccl_, ranks), ranks.rank()),
                "ncclCommInitRank");
    observer_ = observe_waits([this](Awaited, double) { check_progress(); });
  }
  /// It waits for the transfers that are queued.
  ~NcclTransport() override { nccl_.comm_destroy(comm_); }

  void side_by_side(const std::function<void()>& exchanges) override {
    nccl_.check(nccl_.group_start(), "ncclGroupStart");
    exchanges();
    nccl_.check(nccl_.group_end(), "ncclGroupEnd");
  }

  void broadcast(Message whole) override {
    if (whole.count == 0) return;
    if (whole.peer != ranks.rank()) count_received(whole);
    nccl_.check(
        nccl_.broadcast(whole.data, whole.data, whole.count, nccl::kFloat64, whole.peer, comm_, stream_),
        "ncclBroadcast");
  }

  void broadcast_each(const std::vector<Message>& parts) override {
    side_by_side([&] {
      for (const Message& part : parts) broadcast(part);
    });
  }

  void sum(double* values, Index count) override {
    nccl_.check(nccl_.all_reduce(values, values, count, nccl::kFloat64, nccl::kSum, comm_, stream_),
                "ncclAllReduce");
  }

 private:
  void transfer(Message out, Message in) override {
    side_by_side([&] {
      if (out.count > 0)
        nccl_.check(nccl_.send(out.data, out.count, nccl::kFloat64, out.peer, comm_, stream_), "ncclSend");
      if (in.count > 0)
        nccl_.check(nccl_.recv(in.data, in.count, nccl::kFloat64, in.peer, comm_, stream_), "ncclRecv");
    });
  }

  /// When the network fails, NCCL's kernels wait for ever, and only this tells.
  void check_progress() const {
    nccl::Result error = nccl::kSuccess;
    nccl_.check(nccl_.comm_get_async_error(comm_, &error), "ncclCommGetAsyncError");
    nccl_.check(error, "a transfer by NCCL");
  }

  const nccl::Library& nccl_ = nccl::Library::load();
  nccl::Stream stream_ = backend.traits().panel_stream;
  nccl::Comm comm_ = nullptr;
  Resource observer_;
};

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(const Communicator& ranks, Backend& backend) {
  return std::make_unique<NcclTransport>(ranks, backend);
}

}  // namespace hpl
