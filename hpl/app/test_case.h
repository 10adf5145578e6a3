// One line of HPL's results: what was asked for, and what came of it.

#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "hpl/comm/transport.h"
#include "hpl/dat/hpl_dat.h"
#include "hpl/lu/planner.h"
#include "hpl/lu/residual.h"
#include "hpl/lu/solver.h"

namespace hpl {

struct TestCase {
  std::string variant;  ///< netlib's T/V code, such as WR11C2R4.
  Index n = 0;
  Index nb = 1;
  GridShape shape;
};

enum class Verdict { kPassed, kFailed, kUnchecked, kSkipped };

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

  double gflops() const;
};

/// netlib's count of floating-point operations for a solve.
double operation_count(Index n);

/// The T/V code of every combination of tuning fields, in netlib's order.
std::vector<std::string> variant_codes(const Dat& dat);

/// Runs tests on one grid. Everything here is collective over it.
class TestRunner {
 public:
  TestRunner(const Grid& grid, Backend& backend, Arithmetic arithmetic);

  TestResult run(const TestCase& test, double threshold, const ProgressObserver& observer);

 private:
  void warm_up(const TestCase& test);
  void warm_up_emulator(const Plan& plan);

  const Grid& grid_;
  Backend& backend_;
  Emulator* emulator_;
  std::unique_ptr<Transport> transport_;
  Planner planner_;
  Index warmed_order_ = 0;
};

}  // namespace hpl
