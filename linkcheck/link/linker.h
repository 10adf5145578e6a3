// The linkers as one table of differences. Each column is held to the real program by tests/oracle.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/elf/binary.h"

namespace linkcheck {

struct LinkerTraits {
  enum class Kind { Bfd, Gold, Lld };

  Kind kind;
  std::string_view name;
  /// An archive also serves references that come after it.
  bool remembers_archives;
  /// An --as-needed library that nothing needs yet is dropped on the spot, not at the end.
  bool drops_libraries_at_once;
  /// Libraries' own dependencies are searched for and read.
  bool reads_dependencies;
  /// A common symbol pulls in an archive member that initialises it.
  bool common_extracts;
  bool needs_archive_index;
  /// -l passes over a file for another processor.
  bool skips_incompatible;
  /// -l passes over a dangling link, and an empty file counts as an empty script.
  bool forgives_broken_files;
  bool reads_gcc_lto;
  bool reads_llvm_lto;
};

struct Linker {
  LinkerTraits traits;
  /// Set for a linker that is replayed by another's rules.
  std::string caveat;
  /// The folders that it searches unasked. Called only when they are needed, since it may start a process.
  std::function<Strings(Target)> built_in_folders;
  /// Whether -rpath writes DT_RUNPATH by default; distributions differ.
  std::function<bool()> writes_runpath;
};

/// `program` is a path, or just a name if the linker is not installed.
Linker identify_linker(Toolchain& toolchain, const std::string& program, const Environment& environment);

}  // namespace linkcheck
