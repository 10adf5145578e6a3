// xhpl's command line.

#pragma once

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
  std::string error;  ///< The first thing that is wrong with the command line; empty if nothing is.
};

/// `arguments` excludes the program's name. It reads on past a wrong one, so that `json` is known even then.
Options parse_options(const std::vector<std::string>& arguments);

std::string usage();

}  // namespace hpl
