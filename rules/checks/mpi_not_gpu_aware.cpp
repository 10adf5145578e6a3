// Only a log shows this fault; its messages are in rules/log/messages/network.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kMpiNotGpuAware{
    "mpi-not-gpu-aware", "The program hands GPU memory to an MPI that takes it for host memory.",
    "GPU support has to be built into the MPI and its UCX or libfabric, and in several MPIs must "
    "also be switched on.",
    "Use a GPU-aware MPI, or have the benchmark copy its messages through the host.",
    "Switching off the single-copy mechanism, which turns the message into a crash."};

}  // namespace rules
