// Only a log shows this fault; see rules/log/benchmark_results.cpp and messages/benchmark.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kInvalidResult{"invalid-result", "The benchmark ran to its end, but its rate cannot be used.",
                          "Tests were skipped or not checked, or N was too small to load the "
                          "machine. Netlib's xhpl exits with status 0 in each case.",
                          "Keep the threshold at 16, and choose N to fill most of the memory.",
                          "Reporting the rate from the sample HPL.dat, whose largest N is 35."};

}  // namespace rules
