// One line of HPL's results: what was asked for, and what came of it.

#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "hpl/dat/hpl_dat.h"
#include "hpl/lu/residual.h"
#include "hpl/lu/timed_solver.h"

namespace hpl {

struct TestCase {
  std::string variant;  ///< netlib's T/V code, such as WR11C2R4.
  Index n = 0;
  Index nb = 1;
  GridShape shape;
  std::optional<GridShape> node_grid;  ///< None if the ranks take their places in netlib's order.
};

enum class Verdict { kPassed, kFailed, kUnchecked, kSkipped };

struct RankProfile {
  int rank;  ///< As the launcher numbers it.
  Position position;
  PhaseSeconds seconds;
  Traffic along_row;  ///< What it received.
  Traffic along_col;
  std::size_t peak_host_bytes;
};

struct TestResult {
  TestCase test;
  Verdict verdict = Verdict::kSkipped;
  std::string skip_reason;
  Plan plan;
  std::size_t workspace_bytes = 0;  ///< On each rank, beyond its share of the matrix.
  double seconds = 0;
  double untimed_seconds = 0;  ///< Generating and checking the matrix.
  std::time_t start_time = 0;
  std::time_t end_time = 0;
  Residual residual;
  std::vector<RankProfile> profiles;  ///< Only for --profile.

  double gflops() const;
};

/// netlib's count of floating-point operations for a solve.
double operation_count(Index n);

/// The T/V code of every combination of tuning fields, in netlib's order.
std::vector<std::string> variant_codes(const Dat& dat);

}  // namespace hpl
