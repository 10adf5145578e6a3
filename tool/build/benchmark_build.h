// From --arch=NAME to an installed xhpl: the steps that `build` and `run` share.
#pragma once

#include "rules/mend.h"
#include "tool/build/workshop.h"
#include "tool/result.h"

namespace tool {

class BenchmarkBuild {
 public:
  /// Writes the Make.<arch> if there is none, checks it, and mends a copy.
  explicit BenchmarkBuild(const Arguments& given);

  /// Whether no fault is left that would spoil the build; if one is, `result` says so.
  bool is_sound() const { return result.failure.empty(); }
  /// Builds, unless nothing has changed. Throws StepFailed.
  void make();
  /// Adds a failed step, and what its log shows, to `result`.
  void explain_failure(const StepFailed& failure);

  Replay& replay() const { return *mended_.replay; }
  Workshop& workshop();
  std::string program() { return workshop().bin_folder() + "/xhpl"; }
  /// Whether the program is meant to compute on a GPU.
  bool uses_gpu() const;

  const Arguments& arguments;
  Machine machine;
  Result result;

 private:
  void write_first_file(const std::string& file);
  std::string fingerprint();

  Mended mended_;
  std::optional<Workshop> workshop_;
};

}  // namespace tool
