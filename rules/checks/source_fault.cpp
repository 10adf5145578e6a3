// Only a log shows this fault; its messages are in rules/log/messages/compiler.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kSourceFault{
    "source-fault", "The source code has a known fault that this compiler or toolkit refuses.",
    "HPL, HPCC and HPCG are older than the compilers that build them, and new compilers turn old warnings "
    "into errors.",
    "Make the small edit or add the flag that the finding gives, or take the benchmark's current release.",
    "Switching off OpenMP to get past the error, which makes the result meaningless."};

}  // namespace rules
