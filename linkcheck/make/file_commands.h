// What mkdir, cp, ln, test and their like do, on files that are only planned.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "linkcheck/elf/file_set.h"
#include "linkcheck/make/step.h"

namespace linkcheck {

class FileCommands {
 public:
  struct Effect {
    std::vector<MakeStep> steps;
    int status = 0;
    std::string complaint;  ///< Why it fails. It is empty for a test that is merely false.
  };

  explicit FileCommands(FileSet& files) : files_(files) {}

  /// Plans what the command does. Returns nothing if it is not one of ours.
  std::optional<Effect> run(const Command& command);

 private:
  Effect make_folders(const Command& command, const Strings& paths);
  Effect touch(const Command& command, const Strings& paths);
  Effect copy_or_link(const Command& command, const Strings& paths);
  std::optional<Effect> test(const Command& command);

  FileSet& files_;
  std::set<std::string> removed_;
};

/// The path with every link and dot above its last name resolved. Empty if its folder does not exist.
std::string place_of(Root& root, const std::string& path);

}  // namespace linkcheck
