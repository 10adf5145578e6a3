// A linker's command line, understood: its inputs in order, each with the options in force at its place.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "linkcheck/elf/target.h"
#include "linkcheck/support/source.h"

namespace linkcheck {

struct InputState {
  bool as_needed = false;
  bool whole_archive = false;
  bool static_only = false;
  bool copy_needed = false;
};

struct LinkItem {
  enum class Kind { File, Library, GroupStart, GroupEnd };

  Kind kind = Kind::File;
  std::string name;  ///< A path, or what follows -l.
  Span span;
  InputState state;
  bool main_script = false;  ///< Given with -T.

  /// As the user would write it.
  std::string spelling() const { return kind == Kind::Library ? "-l" + name : name; }
};

struct LinkerLine {
  enum class Output { Program, PieProgram, SharedLibrary, Object };

  static LinkerLine parse(const Words& arguments);

  std::vector<LinkItem> items;
  Words library_folders;
  Words run_paths;
  Strings dependency_folders;                               ///< -rpath-link.
  Strings forced_symbols;                                   ///< -u.
  Strings required_symbols;                                 ///< --require-defined.
  std::map<std::string, std::string, std::less<>> aliases;  ///< The --defsym names that stand for a symbol.
  Strings defined_symbols;                                  ///< --defsym.
  Strings wrapped_symbols;
  Words copy_needed_options;
  std::string entry = "_start";
  std::string output_path = "a.out";
  std::string soname;
  std::string interpreter;
  std::string sysroot;
  Target target;
  Output output = Output::Program;
  std::optional<bool> new_dtags;
  std::optional<bool> objects_must_resolve;
  std::optional<bool> libraries_must_resolve;
  std::optional<bool> fortran_common;
  bool static_output = false;
  std::optional<Word> static_option;  ///< -static, wherever it stands.
  bool gc_sections = false;
  bool export_dynamic = false;
  bool symbolic = false;
  bool allow_duplicates = false;
  bool built_in_folders = true;
  bool no_default_folders = false;
  Strings plugins;
  /// Options that may change the outcome, and that the replay does not follow.
  Words unmodelled;
};

}  // namespace linkcheck
