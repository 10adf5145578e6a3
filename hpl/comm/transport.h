// Moves arrays between the back ends' memories of two ranks.

#pragma once

#include <algorithm>
#include <memory>

#include "hpl/comm/communicator.h"
#include "hpl/core/backend.h"

namespace hpl {

/// One direction of an exchange. The default is no message.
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

class Transport {
 public:
  virtual ~Transport() = default;

  /// Sends and receives at once, after the work already on the panel lane. Returns when both are complete.
  virtual void exchange(Message outgoing, Message incoming) = 0;

  void send(Message outgoing) { exchange(outgoing, {}); }
  void receive(Message incoming) { exchange({}, incoming); }
};

/// Hands the back end's memory straight to MPI.
std::unique_ptr<Transport> make_direct_transport(const Communicator& ranks, Backend& backend);

/// Pipelines through pinned host memory, for an MPI that cannot read the back end's. The ranks of `node`
/// share that memory, so that between them MPI carries only signals. Collective.
std::unique_ptr<Transport> make_staged_transport(const Communicator& ranks, const Communicator& node,
                                                 Backend& backend);

inline bool needs_staging(const Backend& backend) {
  return !backend.traits().on_host && !MpiSession::accepts_device_memory();
}

/// Whichever of the two suits the back end and the MPI library. Collective.
std::unique_ptr<Transport> make_transport(const Communicator& ranks, Backend& backend);

/// Replaces a short array in the back end's memory by its sum over `ranks`, in order with the panel lane.
void sum_across(const Communicator& ranks, Backend& backend, double* values, Index count);

}  // namespace hpl
