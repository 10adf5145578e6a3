// Reads what xhpl printed, and judges it. The exit status cannot be trusted, since netlib's xhpl returns 0
// after failed and skipped tests. Nor can the word PASSED, which only compares with the file's own threshold.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tool/run/hpl_files.h"

namespace tool {

enum class Verdict {
  Passed,
  Failed,
  /// It ran, but its residual was not computed or means nothing.
  Unchecked,
  /// HPL.dat asks for it, but xhpl skipped it or ended before it.
  NotRun,
};

struct TestResult {
  Problem problem;
  Verdict verdict = Verdict::NotRun;
  std::string variant;  ///< Such as WR11C2R4.
  double seconds = 0;
  double gflops = 0;
  std::optional<double> residual;
  /// The block size that was really used. The bundled solver chooses its own, whatever NB is.
  int block_size_used = 0;
  bool emulated_fp64 = false;
};

struct HplOutput {
  /// Every test that HPL.dat asks for, in the order in which xhpl runs them.
  std::vector<TestResult> tests;
  /// Why this is not the output of one whole run in which every test passed. It is empty if it is.
  std::string fault;
};

/// `dat` is the text of the HPL.dat that xhpl ran.
HplOutput judge_hpl_output(std::string_view output, std::string_view dat);

}  // namespace tool
