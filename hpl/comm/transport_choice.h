// Chooses one transport for all the ranks of a run, and opens it for each grid.
//
// No MPI is ever asked whether it can read GPU memory. Some abort on the question, and others say yes and
// then crash, so GPU buffers go to MPI only when the user says so.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hpl/comm/grid.h"
#include "hpl/comm/transport.h"
#include "hpl/comm/transport_kind.h"

namespace hpl {

struct TransportChoice {
  TransportKind kind = TransportKind::kMpi;
  std::string description;  ///< What it is and why it was chosen, for the header.
};

/// Collective; every rank returns the same choice or throws the same error. The transport has passed a trial
/// by then. `shares_gpu` says whether another rank uses this one's GPU.
TransportChoice choose_transport(std::optional<TransportKind> requested, const Communicator& ranks,
                                 Backend& backend, bool shares_gpu);

/// Collective. Sends known values by each operation, with exchanges up to `reach` ranks away, and throws if
/// they arrive changed.
void try_out(Transport& transport, int reach);

/// Collective. The libraries have made their connections and taken their memory on return.
GridTransports open_transports(TransportKind kind, const Grid& grid, Backend& backend);

}  // namespace hpl
