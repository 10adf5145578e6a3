// Moves arrays between the back ends' memories of the ranks of one process row or column.
//
// Every operation takes its place on the panel lane: it follows the work that is already there, and later
// work sees its result. Whether the caller waits meanwhile depends on the transport.

#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "hpl/comm/communicator.h"
#include "hpl/core/backend.h"

namespace hpl {

/// One direction of an exchange. The default is no message, and so is one with no values.
struct Message {
  int peer = MPI_PROC_NULL;
  double* data = nullptr;
  Index count = 0;

  /// Piece `index` when cut every `length` values; no message if there is no such piece.
  Message piece(Index index, Index length) const {
    if (index < 0 || index * length >= count) return {};
    return {peer, data + index * length, std::min(length, count - index * length)};
  }
};

struct Traffic {
  Index messages = 0;
  Index bytes = 0;
};

/// A transport needs only `transfer`. The collective operations are built on it unless it has better ones.
class Transport {
 public:
  Transport(const Communicator& ranks, Backend& backend) : ranks(ranks), backend(backend) {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// Sends and receives at once. Peers are numbered as in `ranks`.
  void exchange(Message outgoing, Message incoming);
  void send(Message outgoing) { exchange(outgoing, {}); }
  void receive(Message incoming) { exchange({}, incoming); }
  /// Calls `exchanges`, none of which may depend on another, so that they can all be under way at once.
  virtual void side_by_side(const std::function<void()>& exchanges) { exchanges(); }

  /// Copies the array of rank `whole.peer` to every other rank.
  virtual void broadcast(Message whole);
  /// The same for one array from each rank, listed in rank order.
  virtual void broadcast_each(const std::vector<Message>& parts);
  /// Replaces a short array by its sum over the ranks.
  virtual void sum(double* values, Index count);

  /// What has come in since the last call. Sums are not counted.
  Traffic take_received();

  const Communicator& ranks;
  Backend& backend;

 protected:
  virtual void transfer(Message outgoing, Message incoming) = 0;
  void count_received(Message incoming);

 private:
  Traffic received_;
};

/// Those of a rank's process row and process column.
struct GridTransports {
  std::unique_ptr<Transport> row;
  std::unique_ptr<Transport> col;
};

/// Hands the back end's memory straight to MPI.
std::unique_ptr<Transport> make_direct_transport(const Communicator& ranks, Backend& backend);

/// Pipelines through pinned host memory, for an MPI that cannot read the back end's. The ranks of `node`
/// share that memory, so that between them MPI carries only signals. Collective.
std::unique_ptr<Transport> make_staged_transport(const Communicator& ranks, const Communicator& node,
                                                 Backend& backend);

/// Each receiver copies straight from the sender's GPU memory. All ranks must be on one node. Collective.
std::unique_ptr<Transport> make_ipc_transport(const Communicator& ranks, Backend& backend);

/// Queues NCCL's kernels on the panel lane's stream, and never waits for them. Collective.
std::unique_ptr<Transport> make_nccl_transport(const Communicator& ranks, Backend& backend);

}  // namespace hpl
