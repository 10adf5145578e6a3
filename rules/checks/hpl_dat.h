#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rules/finding.h"

namespace rules {

/// What a run has to work with; zero where that is not known.
struct RunLimits {
  int ranks = 0;
  std::uint64_t bytes_per_node = 0;
  int nodes = 0;
};

Report check_hpl_dat(const std::string& name, std::string_view text, const RunLimits& limits);

}  // namespace rules
