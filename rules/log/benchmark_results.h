// Judges the numbers in HPL's own output. The word PASSED alone proves little: it compares with the input
// file's own threshold, scaled by a machine precision that HPL measures for itself.
#pragma once

#include <vector>

#include "rules/log/sightings.h"

namespace rules {

LogFindings explain_benchmark_results(const LogText& log, const std::vector<Sighting>& sightings);

}  // namespace rules
