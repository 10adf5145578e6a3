// What goes into xhpl, and what comes out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tool {

struct Problem {
  std::int64_t size = 0;
  int block_size = 0;
  int p = 1;
  int q = 1;
};

/// An HPL.dat for one test, which netlib, FERMI and the bundled solver all accept.
std::string hpl_dat_for(const Problem& problem);

struct TestResult {
  Problem problem;
  double seconds = 0;
  double gflops = 0;
  double residual = 0;
  bool emulated_fp64 = false;
};

struct HplOutput {
  std::vector<TestResult> results;
  /// Why this is not the output of one run in which every test was checked and passed; empty if it is.
  /// The exit status cannot tell: netlib's xhpl returns 0 after failed and skipped tests.
  std::string fault;
};

HplOutput parse_hpl_output(std::string_view text);

}  // namespace tool
