// Only a log shows this fault; its messages are in rules/log/messages/launcher.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kNodeUnreachable{
    "node-unreachable", "The launcher cannot start its helper on another node, or cannot hear back from it.",
    "It needs names that resolve, ssh without a prompt, the same MPI at the same path on every node, and "
    "open ports.",
    "Make `mpirun hostname` work on those nodes before you start the benchmark.",
    "Rebuilding the benchmark, which has not started yet."};

}  // namespace rules
