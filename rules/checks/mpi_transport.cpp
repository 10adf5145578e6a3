// Only a log shows this fault; its messages are in rules/log/messages/network.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kMpiTransport{
    "mpi-transport", "MPI or NCCL cannot use the network or shared-memory transport that it chose.",
    "UCX, libfabric and Open MPI choose among all the devices that they see, including those that "
    "are down, virtual or forbidden in a container.",
    "Run over TCP to prove the rest of the stack, then name the right device.",
    "Measuring over TCP and leaving it at that."};

}  // namespace rules
