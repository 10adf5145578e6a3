// The transport through pinned host memory, which works with any MPI.

#include <algorithm>
#include <vector>

#include "hpl/comm/transport.h"
#include "hpl/core/buffer.h"

namespace hpl {
namespace {

/// Host memory with one part for each rank of a node, which all of them can address.
class SharedMemory {
 public:
  SharedMemory(const Communicator& node, std::size_t bytes_each) {
    // One rank allocates it all, so that it is one range to pin.
    auto bytes = static_cast<MPI_Aint>(node.rank() == 0 ? bytes_each * node.size() : 0);
    int unit = 1;
    HPL_MPI(MPI_Win_allocate_shared, bytes, unit, MPI_INFO_NULL, node.handle(), static_cast<void*>(&data_),
            &window_);
    HPL_MPI(MPI_Win_shared_query, window_, 0, &bytes, &unit, static_cast<void*>(&data_));
  }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { MPI_Win_free(&window_); }

  double* data() const { return data_; }

 private:
  MPI_Win window_ = MPI_WIN_NULL;
  double* data_ = nullptr;
};

// In round i, piece i + 1 is on its way to the sender's outbox, piece i passes between the ranks, and piece
// i - 1 is on its way to the receiver's device. A receiver on the same node reads the outbox itself, and
// releases each slot when it has.
class StagedTransport final : public Transport {
 public:
  StagedTransport(const Communicator& ranks, const Communicator& node, Backend& backend)
      : Transport(ranks, backend),
        neighbours_(node.gather_all(ranks.rank())),
        outboxes_(node, bytes_of<double>(kBoxLength)),
        inbox_(kBoxLength),
        pinned_outboxes_(backend.pin(outboxes_.data(), bytes_of<double>(kBoxLength * node.size()))),
        pinned_inbox_(backend.pin(inbox_.data(), bytes_of<double>(kBoxLength))) {}

 private:
  void transfer(Message outgoing, Message incoming) override {
    const Index pieces = divide_up(std::max(outgoing.count, incoming.count), kPieceLength);
    double* const outbox = outbox_of(ranks.rank());
    double* const senders_outbox = outbox_of(incoming.peer);
    const bool receiver_is_near = outbox_of(outgoing.peer) != nullptr;
    const auto stage = [&](Index i) {
      const Message piece = outgoing.piece(i, kPieceLength);
      copy(slot(outbox, i), piece.data, piece.count);
      return backend.mark(Lane::kPanel);
    };

    Mark staged = stage(0);
    for (Index i = 0; i < pieces + kReleaseLag; ++i) {
      const Mark next_staged = stage(i + 1);
      backend.wait(staged);  // The lane is in order, so piece i - kReleaseLag has also been taken in.
      staged = next_staged;

      const Message released = senders_outbox ? incoming.piece(i - kReleaseLag, kPieceLength) : Message{};
      const Message freed = receiver_is_near ? outgoing.piece(i - kReleaseLag, kPieceLength) : Message{};
      ranks.exchange(Tag::kRelease, {released.peer}, {freed.peer});

      const Message out = outgoing.piece(i, kPieceLength);
      const Message in = incoming.piece(i, kPieceLength);
      double* const arrival = slot(senders_outbox ? senders_outbox : inbox_.data(), i);
      ranks.exchange(Tag::kData,
                     {out.peer, slot(outbox, i), bytes_of<double>(receiver_is_near ? 0 : out.count)},
                     {in.peer, arrival, bytes_of<double>(senders_outbox ? 0 : in.count)});
      copy(in.data, arrival, in.count);
    }
  }

  static constexpr Index kPieceLength = Index{1} << 17;
  static constexpr Index kReleaseLag = 2;
  static constexpr Index kSlots = kReleaseLag + 2;
  static constexpr Index kBoxLength = kSlots * kPieceLength;

  static double* slot(double* box, Index piece) { return box + piece % kSlots * kPieceLength; }

  /// Null for a rank on another node.
  double* outbox_of(int rank) const {
    const auto found = std::find(neighbours_.begin(), neighbours_.end(), rank);
    if (found == neighbours_.end()) return nullptr;
    return outboxes_.data() + (found - neighbours_.begin()) * kBoxLength;
  }

  void copy(double* to, const double* from, Index count) {
    backend.copy_bytes(to, from, bytes_of<double>(count));
  }

  std::vector<int> neighbours_;
  SharedMemory outboxes_;
  std::vector<double> inbox_;
  Resource pinned_outboxes_;
  Resource pinned_inbox_;
};

}  // namespace

std::unique_ptr<Transport> make_staged_transport(const Communicator& ranks, const Communicator& node,
                                                 Backend& backend) {
  return std::make_unique<StagedTransport>(ranks, node, backend);
}

}  // namespace hpl
