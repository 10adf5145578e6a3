// Only a log shows this fault; see rules/log/benchmark_results.cpp and messages/benchmark.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kResidualFailed{"residual-failed", "The solution is wrong: its scaled residual is not below 16.",
                           "HPL's algorithm is sound for every input file, so the fault is in the "
                           "BLAS, the MPI, the compiler or the hardware.",
                           "Run the same test twice: different residuals point at the hardware. "
                           "Then try one rank, and another BLAS.",
                           "Raising the threshold in HPL.dat."};

}  // namespace rules
