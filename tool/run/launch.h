// Starts ranks with the launcher that belongs to the linked MPI.
#pragma once

#include <chrono>
#include <functional>

#include "tool/builder/benchmark_build.h"
#include "tool/run/hpl_output.h"

namespace tool {

struct Placement {
  /// The number of ranks on the node that has the most.
  int ranks_on_node() const { return (ranks + nodes - 1) / nodes; }

  int ranks = 1;
  int nodes = 1;
  int threads = 1;
  int gpus = 0;  ///< How many are used on each node; 0 if none is, or if that is not known.
  bool bind_to_cores = false;
  /// Makes the loader resolve every symbol at the start, and not at its first call.
  bool bind_now = false;
  std::string hostfile;
};

/// The number of ranks that the text of --launcher asks for, if it gives one.
std::optional<int> ranks_in_launcher(const std::string& launcher);

/// The file in which Launch::run_benchmark keeps the output of a run in `folder`.
std::string log_in(const std::string& folder);

class Launch {
 public:
  /// Throws Error if there is no way to start ranks.
  Launch(BenchmarkBuild& build, const Placement& placement, const Strings& program);

  const Strings& words() const { return words_; }
  const std::string& launcher() const { return launcher_; }

  Outcome start(const std::string& folder, std::chrono::seconds time_limit,
                const std::function<void(std::string_view)>& on_output) const;
  /// Runs xhpl in `folder` with this HPL.dat, and judges its output. The output goes to the log as it
  /// comes, so the log holds every finished test however this process ends.
  HplOutput run_benchmark(const std::string& folder, const std::string& dat, std::chrono::seconds time_limit,
                          const std::function<void(std::string_view)>& on_output) const;

 private:
  Strings words_;
  std::string launcher_;
  Environment environment_;
};

}  // namespace tool
