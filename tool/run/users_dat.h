// The HPL.dat that `run --dat` is given.
#pragma once

#include "hpl/dat/hpl_dat.h"
#include "rules/checks/hpl_dat.h"
#include "tool/builder/benchmark_build.h"

namespace tool {

class UsersDat {
 public:
  explicit UsersDat(std::string path);
  UsersDat(const UsersDat&) = delete;
  UsersDat& operator=(const UsersDat&) = delete;

  /// The ranks of the largest grid, or 0 if the file cannot be read.
  int ranks() const;
  std::int64_t largest_order() const { return std::ranges::max(reading_.dat.value().sizes); }

  /// Adds the file's findings to the build's result, and fails it if the file cannot be run.
  void check(BenchmarkBuild& build, const RunLimits& limits) const;
  /// The same for memory alone, for when more is known about the nodes.
  void check_memory(BenchmarkBuild& build, const RunLimits& limits) const;

  /// The text that xhpl gets. It prints to standard output, where we read the results, and its threshold is
  /// 16 unless the user's is stricter.
  std::string text_to_run() const;

 private:
  void take_report(BenchmarkBuild& build, Report report) const;

  std::string path_;
  std::string text_;
  hpl::DatReading reading_;  ///< It points into text_.
};

}  // namespace tool
