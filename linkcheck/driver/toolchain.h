// Questions put to compilers and linkers. Each distinct question starts one process, once.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "linkcheck/driver/command.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/process.h"

namespace linkcheck {

/// Tools by the way they are asked for a dry run.
enum class Dialect { Gcc, Nvcc, Nvhpc, ClassicIntel, MpiWrapper, Linker, Unknown };
Dialect dialect_of(const std::string& tool);

/// The line of a failed tool's messages that says why.
std::string first_complaint(const Outcome& answer);

/// A flag that the driver refused.
struct Rejection {
  Argument argument;
  std::string tool;
  std::string message;
};

/// A command with any MPI wrapper replaced by what the wrapper would run.
struct Unwrapped {
  Command command;
  std::string wrapper;  ///< Its path, if there was one.
  Strings wrapper_words;
  std::string wrapper_failure;
  bool tool_exists = false;
};

class Toolchain {
 public:
  /// The `ask` functions, unwrap() and scratch_path() may be called from several threads at once.
  const Outcome& ask(const Strings& arguments, const Command& context);
  /// As ask(), for a compiler that is given the user's flags. It can write only into the scratch folder.
  const Outcome& ask_compiler(const Strings& arguments, const Command& context,
                              std::chrono::seconds time_limit = kQueryTimeLimit);

  Unwrapped unwrap(const Command& command);

  /// Runs the command with `extra` words added. Each flag that the driver refuses is moved from the command
  /// to `rejected`, so that one bad flag does not hide the next fault.
  const Outcome& ask_driver(Command& command, const Strings& extra, std::vector<Rejection>& rejected,
                            std::chrono::seconds time_limit = kQueryTimeLimit);

  /// A new name in a folder that goes when this object does; the same name for the same key.
  std::string scratch_path(const std::string& key, std::string_view name);

  /// Has processes that should start in `folder`, which a build has yet to make, start in a symlink tree
  /// instead. That has the same files round it, from `top` down.
  void mirror_folder(const std::string& top, const std::string& folder);
  /// Runs a shell script, and returns what it printed.
  std::string run_shell(const std::string& script, const std::string& folder, const Environment& environment);
  /// `folder`, or the folder of a symlink tree that stands in for it.
  std::string working_folder(const std::string& folder) const;

 private:
  struct Mirror {
    std::string top;
    std::string mirror_top;
    std::string path;
  };

  const Outcome& answer_once(const Strings& arguments, const Command& context,
                             const std::function<Outcome(const Invocation&)>& start);

  std::mutex guard_;
  std::map<Strings, Outcome> answers_;
  std::unique_ptr<ScratchFolder> scratch_;
  std::map<std::string, std::string> scratch_paths_;
  std::map<std::string, Mirror> mirrors_;
};

}  // namespace linkcheck
