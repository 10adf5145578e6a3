// The transports that a user can ask for.

#pragma once

namespace hpl {

enum class TransportKind { kNccl, kMpi, kHost, kIpc };

/// As --transport and the JSON spell them.
inline constexpr const char* kTransportNames[] = {"nccl", "mpi", "host", "ipc"};

inline const char* name_of(TransportKind kind) { return kTransportNames[static_cast<int>(kind)]; }

}  // namespace hpl
