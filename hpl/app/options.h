// xhpl's command line.

#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace hpl {

#ifdef HPL_WITH_CUDA
inline constexpr bool kBuiltWithCuda = true;
#else
inline constexpr bool kBuiltWithCuda = false;
#endif

struct Options {
  bool use_cuda = kBuiltWithCuda;
  bool emulates = false;
  int moduli = 0;  ///< 0 leaves the number to the solver.
  std::string input = "HPL.dat";
  std::string json;  ///< Empty for none.
  bool help = false;
};

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `arguments` excludes the program's name. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments);

std::string usage();

}  // namespace hpl
