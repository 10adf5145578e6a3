// The results as text, in the layout of netlib's HPL 2.3.
//
// Many programs parse that text. Lines added here must never hold four integers followed by two numbers,
// which is all that some of them ask of a result line.

#pragma once

#include <string>
#include <vector>

#include "hpl/app/options.h"
#include "hpl/app/placement.h"
#include "hpl/app/test_case.h"
#include "hpl/comm/transport_choice.h"

namespace hpl {

/// What the tests really run on.
struct Platform {
  BackendTraits backend;  ///< Rank 0's.
  std::string mpi;
  int ranks = 1;
  std::vector<Placement> placements;  ///< Of the ranks that some grid uses.
  TransportChoice transport;
};

std::string text_header(const Dat& dat, const Platform& platform, const Options& options);
/// netlib repeats the column titles for each test only when it checks them.
std::string text_result(const TestResult& result, bool first, const Options& options);
std::string text_summary(const std::vector<TestResult>& results, bool checked);
std::string text_progress(double fraction, double elapsed_seconds);

bool all_passed(const std::vector<TestResult>& results);

}  // namespace hpl
