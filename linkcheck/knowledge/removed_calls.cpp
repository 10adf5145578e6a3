#include "linkcheck/knowledge/removed_calls.h"

#include <array>

#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

/// MPI 3.0 removed these, and Open MPI 4 no longer declares them.
constexpr auto kMpi = std::to_array<RemovedCall>({{"MPI_Address", "MPI_Get_address"},
                                                  {"MPI_Type_struct", "MPI_Type_create_struct"},
                                                  {"MPI_Type_hvector", "MPI_Type_create_hvector"},
                                                  {"MPI_Type_hindexed", "MPI_Type_create_hindexed"},
                                                  {"MPI_Errhandler_set", "MPI_Comm_set_errhandler"},
                                                  {"MPI_Errhandler_get", "MPI_Comm_get_errhandler"},
                                                  {"MPI_Errhandler_create", "MPI_Comm_create_errhandler"},
                                                  {"MPI_Type_extent", ""},
                                                  {"MPI_Type_lb", ""},
                                                  {"MPI_Type_ub", ""}});

/// CUDA 13 removed these.
constexpr auto kCuda = std::to_array<RemovedCall>({{"cudaThreadSynchronize", "cudaDeviceSynchronize"},
                                                   {"cudaThreadExit", "cudaDeviceReset"},
                                                   {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
                                                   {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
                                                   {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
                                                   {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"}});

}  // namespace

const RemovedCall* removed_from_mpi(std::string_view name) {
  return find_first(kMpi, [&](const RemovedCall& call) { return call.name == name; });
}

const RemovedCall* removed_from_cuda(std::string_view name) {
  return find_first(kCuda, [&](const RemovedCall& call) { return call.name == name; });
}

}  // namespace linkcheck
