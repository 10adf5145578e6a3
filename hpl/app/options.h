// xhpl's command line.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hpl/comm/transport_kind.h"
#include "hpl/cpu/cores.h"
#include "hpl/lu/plan.h"

namespace hpl {

#ifdef HPL_WITH_CUDA
inline constexpr bool kBuiltWithCuda = true;
#else
inline constexpr bool kBuiltWithCuda = false;
#endif

struct Options {
  /// A step of a solve can take many minutes on CPUs.
  int wait_limit() const { return timeout > 0 ? timeout : use_cuda ? 600 : 3600; }

  bool use_cuda = kBuiltWithCuda;
  bool emulates = false;
  int moduli = 0;        ///< 0 leaves the number to the solver.
  int emulate_from = 0;  ///< The same.
  Tuning tuning;
  std::optional<TransportKind> transport;
  bool binds_near_gpu = true;
  std::vector<Cores> cores;  ///< For each rank of a node, if the user has listed them.
  bool chooses_node_grid = true;
  std::optional<GridShape> node_grid;
  int timeout = 0;
  bool profiles = false;
  std::string input = "HPL.dat";
  std::string json;  ///< Empty for none.
  bool help = false;
  std::string error;  ///< The first thing that is wrong with the command line; empty if nothing is.
};

/// `arguments` excludes the program's name. It reads on past a wrong one, so that `json` is known even then.
Options parse_options(const std::vector<std::string>& arguments);

std::string usage();

}  // namespace hpl
