// The folder that a build works in, its log, and the commands that it runs.
#pragma once

#include <exception>

#include <string>
#include <vector>

#include "linkcheck/driver/command.h"
#include "tool/arguments.h"
#include "tool/folder_lock.h"

namespace tool {

/// A compiler, linker or benchmark failed, although the checks passed.
struct StepFailed : std::exception {
  StepFailed(std::string what_failed, std::string log_path)
      : summary(std::move(what_failed)), log(std::move(log_path)) {}
  std::string summary;
  std::string log;
};

struct Job {
  std::string title;
  Strings words;
  std::string folder;
  Environment environment;
};

class Workshop {
 public:
  /// Creates and locks the folders.
  explicit Workshop(const Arguments& arguments);

  const std::string& folder() const { return folder_; }
  /// Where xhpl goes: bin/NAME, unless that cannot be written.
  const std::string& bin_folder() const { return bin_folder_; }
  int jobs() const { return jobs_; }

  /// Whether the installed xhpl was built from exactly this.
  bool is_current(const std::string& fingerprint) const;
  /// Forgets the last build, and returns an empty folder for the next.
  std::string start_afresh();
  void record(const std::string& fingerprint) const;

  /// Runs the jobs, several at once. Throws StepFailed if one fails.
  void run_all(const std::vector<Job>& jobs);
  /// Puts a file in bin_folder() in one step, so that a running benchmark keeps its own.
  void install(const std::string& file, const std::string& name) const;
  /// Lets other builds and runs go ahead. After this, write only where no other does.
  void unlock() { locks_.clear(); }

 private:
  std::string bin_folder_;
  std::string folder_;
  int jobs_;
  std::vector<FolderLock> locks_;
  std::string log_;
};

}  // namespace tool
