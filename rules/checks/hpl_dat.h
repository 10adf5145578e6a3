#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rules/finding.h"

namespace rules {

/// The rules of HPL accept a solution only if its scaled residual is below this.
constexpr double kResidualLimit = 16;

/// Whether a threshold keeps the residual check on, and at least that strict.
constexpr bool is_valid_threshold(double threshold) { return threshold > 0 && threshold <= kResidualLimit; }

/// The comparisons are written so that a NaN fails.
constexpr bool is_passing_residual(double residual) { return residual >= 0 && residual < kResidualLimit; }

/// A larger machine precision makes the scaled residual look smaller than it is.
constexpr bool is_sane_epsilon(double epsilon) { return epsilon > 0 && epsilon <= 3e-16; }

/// What a run has to work with. A field is zero if it is not known.
struct RunLimits {
  int ranks = 0;
  std::uint64_t bytes_per_node = 0;
  int nodes = 0;
  std::uint64_t bytes_per_rank = 0;  ///< From `ulimit -v` or `ulimit -d`.
};

Report check_hpl_dat(const std::string& name, std::string_view text, const RunLimits& limits);

/// Only the part of check_hpl_dat that asks whether the largest N fits in memory.
Report check_hpl_dat_fits(const std::string& name, std::string_view text, const RunLimits& limits);

}  // namespace rules
