// Starting ranks with the launcher that belongs to the linked MPI.
#pragma once

#include <chrono>
#include <functional>

#include "tool/build/benchmark_build.h"
#include "tool/run/hpl_files.h"

namespace tool {

struct Placement {
  /// On the node that has the most.
  int ranks_on_node() const { return (ranks + nodes - 1) / nodes; }

  int ranks = 1;
  int nodes = 1;
  int threads = 1;
  bool bind_to_cores = false;
  /// Has the loader look for every symbol at the start, not at its first call.
  bool bind_now = false;
  std::string hostfile;
};

class Launch {
 public:
  /// Throws Error if there is no way to start ranks.
  Launch(BenchmarkBuild& build, const Placement& placement, const Strings& program);

  const Strings& words() const { return words_; }
  const std::string& launcher() const { return words_.front(); }

  Outcome start(const std::string& folder, std::chrono::seconds time_limit,
                const std::function<void(std::string_view)>& on_output) const;
  /// Runs xhpl in `folder` with this HPL.dat, and keeps its output there. Throws StepFailed unless all
  /// passed.
  HplOutput run_benchmark(const std::string& folder, const std::string& dat, std::chrono::seconds time_limit,
                          const std::function<void(std::string_view)>& on_output) const;

 private:
  Strings words_;
  Environment environment_;
};

}  // namespace tool
