// Other processes' GPU memory, through CUDA IPC.

#pragma once

#include <memory>

#include "hpl/core/peer_memory.h"

namespace hpl::cuda {

std::unique_ptr<PeerMemory> make_ipc_memory();

}  // namespace hpl::cuda
