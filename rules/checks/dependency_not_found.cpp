// Only a log shows this fault; its messages are in rules/log/messages/configure.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kDependencyNotFound{
    "dependency-not-found", "configure or CMake does not find a working compiler, BLAS, MPI or CUDA toolkit.",
    "Each tries a fixed list of names and folders, and reports a library that is there but does not link as "
    "absent.",
    "Name the library or its prefix on the command line, and read the failed attempt in config.log or "
    "CMake's log.",
    "Running CMake again without removing CMakeCache.txt, which remembers the failure."};

}  // namespace rules
