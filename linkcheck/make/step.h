// One thing that make does on the way to a program.
#pragma once

#include <optional>
#include <string>

#include "linkcheck/driver/command.h"

namespace linkcheck {

struct MakeStep {
  enum class Kind {
    Compile,
    Archive,
    Index,  ///< ranlib.
    Link,
    MakeFolder,
    Touch,
    Copy,
    Symlink,
    Other,  ///< Its effects are not known.
  };

  Kind kind = Kind::Link;
  Command command;
  std::string output;      ///< The absolute path of what it makes.
  std::string source;      ///< What a Copy or Symlink leads to.
  std::string makefile;    ///< The file that holds its recipe.
  Strings variables;       ///< Those that its recipe names.
  bool may_fail = false;   ///< make goes on even if it fails.
  bool overwrites = true;  ///< False for an `ln -s` that fails if the name is taken.
};

/// Whether the word names a compiler, a linker or an archiver.
bool is_build_tool(const std::string& word);
/// Compile, Archive or Link; none if the command is no such step. `is_compiler` vouches for an unknown tool.
std::optional<MakeStep::Kind> kind_of(const Command& command, bool is_compiler = false);
/// The file that such a step makes, as the command names it.
std::string output_of(MakeStep::Kind kind, const Command& command);
/// The object that a compile command makes of one of its sources.
std::string object_of(const Command& command, const std::string& source);

}  // namespace linkcheck
