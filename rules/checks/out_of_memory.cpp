// Only a log shows this fault; its messages are in rules/log/messages/limit.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kOutOfMemory{
    "out-of-memory", "The host's or the GPU's memory ran out.",
    "The matrix takes 8 * N * N bytes, and MPI, the BLAS and the system need more. Linux grants memory that "
    "it does not have, and kills the process later.",
    "Lower N until the matrix takes about 80% of the memory that the job may use.", "Adding swap space."};

}  // namespace rules
