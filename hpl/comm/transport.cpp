#include "hpl/comm/transport.h"

#include <utility>

#include "hpl/core/buffer.h"

namespace hpl {
namespace {

class DirectTransport final : public Transport {
 public:
  using Transport::Transport;

 private:
  static constexpr Index kPieceLength = Index{1} << 27;  // Keeps byte counts within an int.

  void transfer(Message outgoing, Message incoming) override {
    backend.finish(Lane::kPanel);
    for (Index i = 0; i < divide_up(std::max(outgoing.count, incoming.count), kPieceLength); ++i) {
      const Message out = outgoing.piece(i, kPieceLength);
      const Message in = incoming.piece(i, kPieceLength);
      ranks.exchange(Tag::kData, {out.peer, out.data, bytes_of<double>(out.count)},
                     {in.peer, in.data, bytes_of<double>(in.count)});
    }
  }
};

}  // namespace

void Transport::exchange(Message outgoing, Message incoming) {
  count_received(incoming);
  if (outgoing.count == 0 && incoming.count == 0) return;
  transfer(outgoing.count > 0 ? outgoing : Message(), incoming.count > 0 ? incoming : Message());
}

/// A pipelined ring, so the rank after the root, which holds the next panel, is served first.
void Transport::broadcast(Message whole) {
  // With this many pieces, filling the pipeline adds under a quarter to the time of one hop.
  constexpr Index kPiecesPerRelay = 4;
  constexpr Index kShortestPiece = 8192;
  const int relays = std::max(ranks.size() - 2, 0);
  const Index piece = std::max(kShortestPiece, divide_up(whole.count, 1 + kPiecesPerRelay * relays));
  const Message outgoing{ranks.after(1), whole.data, ranks.after(1) == whole.peer ? 0 : whole.count};
  const Message incoming{ranks.before(1), whole.data, ranks.rank() == whole.peer ? 0 : whole.count};
  for (Index i = 0; i <= divide_up(whole.count, piece); ++i) {
    exchange(outgoing.piece(i - 1, piece), incoming.piece(i, piece));
  }
}

/// Round a ring, so that each part enters a node only once.
void Transport::broadcast_each(const std::vector<Message>& parts) {
  for (int round = 0; round < ranks.size() - 1; ++round) {
    const Message& outgoing = parts[ranks.before(round)];
    const Message& incoming = parts[ranks.before(round + 1)];
    exchange({ranks.after(1), outgoing.data, outgoing.count},
             {ranks.before(1), incoming.data, incoming.count});
  }
}

void Transport::sum(double* values, Index count) {
  if (ranks.size() == 1) return;
  std::vector<double> host = download(backend, values, count);
  ranks.sum(host);
  upload(backend, values, host);
}

Traffic Transport::take_received() { return std::exchange(received_, {}); }

void Transport::count_received(Message incoming) {
  received_.messages += incoming.count > 0 ? 1 : 0;
  received_.bytes += static_cast<Index>(bytes_of<double>(incoming.count));
}

std::unique_ptr<Transport> make_direct_transport(const Communicator& ranks, Backend& backend) {
  return std::make_unique<DirectTransport>(ranks, backend);
}

}  // namespace hpl
