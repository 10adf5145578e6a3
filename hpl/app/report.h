// The results as text, in the layout of netlib's HPL 2.3.
//
// Many programs parse that text. Lines added here must never hold four integers followed by two numbers,
// which is all that some of them ask of a result line.

#pragma once

#include <string>
#include <vector>

#include "hpl/app/test_case.h"

namespace hpl {

/// What the tests really run on, as rank 0 sees it.
struct Platform {
  BackendTraits backend;
  std::string mpi;
  int ranks = 1;
  int ranks_on_device = 1;
  bool stages_messages = false;
  Arithmetic arithmetic;
};

std::string text_header(const Dat& dat, const Platform& platform);
/// netlib repeats the column titles for each test only when it checks them.
std::string text_result(const TestResult& result, bool first, Arithmetic arithmetic);
std::string text_summary(const std::vector<TestResult>& results, bool checked);
std::string text_progress(double fraction, double elapsed_seconds);

bool all_passed(const std::vector<TestResult>& results);

}  // namespace hpl
