// The folder that a build works in, the commands that run there, and their log.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "linkcheck/driver/command.h"
#include "tool/arguments/arguments.h"
#include "tool/files/folder_lock.h"

namespace tool {

/// A compiler, linker or benchmark failed, although the checks passed.
struct StepFailed : std::exception {
  StepFailed(std::string what_failed, std::string log_path)
      : summary(std::move(what_failed)), log(std::move(log_path)) {}
  std::string summary;
  std::string log;
};

/// One command of a build.
struct Job {
  std::string title;
  Strings words;
  std::string folder;
  Environment environment;
  bool may_fail = false;
  std::string writes_only_in;  ///< If set, the kernel keeps the command to this folder.
};

class BuildFolder {
 public:
  /// Creates and locks the build folder and the folder that xhpl is installed in.
  explicit BuildFolder(const Arguments& arguments);

  const std::string& path() const { return path_; }
  /// Where xhpl is installed. That is bin/NAME, unless bin/NAME cannot be written.
  const std::string& bin_folder() const { return bin_folder_; }
  int jobs() const { return jobs_; }

  /// Removes the objects of earlier builds, and returns an empty folder for those of the next.
  std::string start_afresh() const;
  /// Runs the jobs, several at once. Throws StepFailed if one fails.
  void run_all(const std::vector<Job>& jobs);
  /// Lets other builds and runs go ahead. From then on, write only to folders that no other process uses.
  void unlock() { locks_.clear(); }

 private:
  std::string bin_folder_;
  std::string path_;
  int jobs_;
  std::vector<FolderLock> locks_;
  std::string log_;
};

}  // namespace tool
