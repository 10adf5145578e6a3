// The transport for the ranks of one node that cannot use NCCL, as when they share a GPU. MPI carries only
// the address of each message, and a signal when it has been read.

#include <stdexcept>
#include <utility>
#include <vector>

#include "hpl/comm/transport.h"
#include "hpl/core/buffer.h"
#include "hpl/core/peer_memory.h"

namespace hpl {
namespace {

class IpcTransport final : public Transport {
 public:
  IpcTransport(const Communicator& ranks, Backend& backend) : Transport(ranks, backend) {
    // A launcher that hides each GPU from the other ranks makes this fail, and they must all know of it.
    const Buffer<double> sample(backend, 1);
    PortableAddress mine;
    together([&] {
      memory_ = backend.make_peer_memory();
      mine = memory_->describe(sample.data());
    });
    std::vector<PortableAddress> all(static_cast<std::size_t>(ranks.size()));
    ranks.gather_all(&mine, sizeof mine, all.data());
    together([&] {
      const std::unique_ptr<PeerMemory> trial = backend.make_peer_memory();
      for (int i = 1; i < ranks.size(); ++i) trial->map(ranks.after(i), all[ranks.after(i)]);
    });
  }

  void side_by_side(const std::function<void()>& exchanges) override {
    collecting_ = true;
    exchanges();
    collecting_ = false;
    carry_out();
  }

 private:
  void together(const std::function<void()>& step) const {
    if (const std::string error = ranks.first_error(step); !error.empty()) throw std::runtime_error(error);
  }

  void transfer(Message outgoing, Message incoming) override {
    pending_.emplace_back(outgoing, incoming);
    if (!collecting_) carry_out();
  }

  /// It waits only twice, for each wait costs ranks that share a GPU a turn on it.
  void carry_out() {
    bool is_ready = false;
    bool has_copied = false;
    for (const auto& [outgoing, incoming] : pending_) {
      PortableAddress mine;
      PortableAddress theirs;
      if (outgoing.count > 0) {
        if (!std::exchange(is_ready, true)) backend.finish(Lane::kPanel);
        mine = memory_->describe(outgoing.data);
      }
      ranks.exchange(Tag::kData, {outgoing.peer, &mine, sizeof mine},
                     {incoming.peer, &theirs, sizeof theirs});
      if (incoming.count == 0) continue;
      backend.copy_bytes(incoming.data, memory_->map(incoming.peer, theirs),
                         bytes_of<double>(incoming.count));
      has_copied = true;
    }
    if (has_copied) backend.finish(Lane::kPanel);
    for (const auto& [outgoing, incoming] : pending_)
      ranks.exchange(Tag::kRelease, {incoming.peer}, {outgoing.peer});
    pending_.clear();
  }

  std::unique_ptr<PeerMemory> memory_;
  std::vector<std::pair<Message, Message>> pending_;
  bool collecting_ = false;
};

}  // namespace

std::unique_ptr<Transport> make_ipc_transport(const Communicator& ranks, Backend& backend) {
  return std::make_unique<IpcTransport>(ranks, backend);
}

}  // namespace hpl
