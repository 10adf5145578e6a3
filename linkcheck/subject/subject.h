#pragma once

#include <map>
#include <memory>
#include <string>

#include "linkcheck/elf/file_set.h"
#include "linkcheck/machine/machine.h"
#include "linkcheck/support/edits.h"
#include "linkcheck/support/source.h"

namespace linkcheck {

class MakefileTrace;

/// What is being examined.
struct Subject {
  enum class Kind { LinkCommand, MakeArch, Makefile, Program };

  static Subject link_command(const Strings& words, std::string folder);
  /// `name` is the path as the user gave it.
  static Subject make_arch(const std::string& name, const std::string& folder);
  /// `path` is inside `system`.
  static Subject program(std::string path, RunSystem& system, Environment environment);

  /// Makes VAR=value words of make's command line part of the user's text, so that they can be blamed and
  /// mended. Each is a source with no path.
  void add_overrides(const Strings& words);
  /// Those words as they are now, or else `given` if none were added.
  Strings overrides(const Strings& given) const;

  Kind kind = Kind::LinkCommand;
  std::string path;
  /// The first file is the command's text, or the make file.
  Sources sources;
  /// Files that a fix has removed, though they are still on disk.
  Strings removed;
  Strings set_aside;  ///< Those of `removed` of which a copy must be kept.
  bool edited = false;
  std::vector<SourceEdit> source_edits;
  /// Has every source compiled by itself with its own flags, which is slow and leaves no doubt.
  bool compiles_exactly = false;

  std::string folder;  ///< Where a link command runs.
  /// The inputs of a link command that earlier steps of its makefile will make.
  std::map<std::string, std::shared_ptr<const Binary>> planned_binaries;
  std::map<std::string, std::shared_ptr<const Archive>> planned_archives;
  Strings planned_folders;
  /// For one link of a Makefile: the replay of the text as the user has it, and the file that the link makes.
  std::shared_ptr<const MakefileTrace> trace;
  std::string output;

  RunSystem* system = nullptr;
  const Binary* binary = nullptr;  ///< Set if the program's file is outside the system that it will run in.
  Environment environment;         ///< In which a program is started.
};

}  // namespace linkcheck
