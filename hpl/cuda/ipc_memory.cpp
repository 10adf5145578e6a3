#include "hpl/cuda/ipc_memory.h"

#include <dlfcn.h>

#include <cstring>
#include <vector>

#include "hpl/cuda/check.h"
#include "hpl/cuda/handles.h"

namespace hpl::cuda {
namespace {

static_assert(sizeof(cudaIpcMemHandle_t) == sizeof(PortableAddress::allocation));

/// Only the driver knows where an allocation starts. It is not linked, so that xhpl can start without it.
char* start_of_allocation(const void* data) {
  using Query = int (*)(char** start, std::size_t* size, const void* data);
  static const auto query =
      reinterpret_cast<Query>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemGetAddressRange_v2"));
  char* start = nullptr;
  std::size_t size = 0;
  if (query == nullptr || query(&start, &size, data) != 0)
    throw std::runtime_error("cuMemGetAddressRange failed");
  return start;
}

class IpcMemory final : public PeerMemory {
 public:
  PortableAddress describe(const void* data) override {
    char* const start = start_of_allocation(data);
    cudaIpcMemHandle_t handle{};
    HPL_CUDA(cudaIpcGetMemHandle, &handle, start);
    PortableAddress address;
    std::memcpy(address.allocation.data(), &handle, sizeof handle);
    address.offset = static_cast<const char*>(data) - start;
    return address;
  }

  const void* map(int peer, const PortableAddress& address) override {
    if (peer >= static_cast<int>(mappings_.size())) mappings_.resize(peer + 1);
    Mapping& mapping = mappings_[peer];
    if (!mapping.start || mapping.address.allocation != address.allocation) {
      if (mapping.start)
        check(cudaDeviceSynchronize(), "work on the GPU");  // A copy may still be reading it.
      mapping.start.reset();
      cudaIpcMemHandle_t handle{};
      std::memcpy(&handle, address.allocation.data(), sizeof handle);
      void* start = nullptr;
      HPL_CUDA(cudaIpcOpenMemHandle, &start, handle, cudaIpcMemLazyEnablePeerAccess);
      mapping = {address, Start(start)};
    }
    return static_cast<const char*>(mapping.start.get()) + address.offset;
  }

 private:
  using Start = Owned<void*, cudaIpcCloseMemHandle>;
  /// One for each peer is enough, because all the messages of a solve lie in one arena.
  struct Mapping {
    PortableAddress address;
    Start start;
  };

  std::vector<Mapping> mappings_;
};

}  // namespace

std::unique_ptr<PeerMemory> make_ipc_memory() { return std::make_unique<IpcMemory>(); }

}  // namespace hpl::cuda
