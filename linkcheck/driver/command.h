// A compiler's command line, split into options and inputs.
#pragma once

#include <string>
#include <vector>

#include <optional>
#include "linkcheck/support/environment.h"
#include "linkcheck/support/source.h"

namespace linkcheck {

struct Argument {
  enum class Kind { Option, Input, Source };

  Kind kind = Kind::Option;
  /// One spelling for both forms of an option: `-L dir` is "-Ldir" and `-arch x` is "-arch=x".
  std::string text;
  Strings words;  ///< As given.
  Span span;
  Span option_span;  ///< Of the first word, if the value is a word of its own.
};

struct Command {
  /// Takes leading VAR=value words into the environment, passes over `env`, `ccache` and the like, and
  /// reads response files.
  static Command parse(const Words& words, std::string folder, Environment environment);
  /// Only the place and the environment in which to ask a tool something.
  static Command context(std::string folder, Environment environment);

  /// The arguments whose text matches any of the patterns.
  std::vector<const Argument*> matching(std::string_view patterns) const;
  bool has(std::string_view patterns) const { return !matching(patterns).empty(); }
  /// Whether a flag ends a compiler's work before the host linker runs.
  bool stops_before_link() const;
  /// What -o names, if it is given.
  std::optional<std::string> output() const;
  Strings sources() const;
  /// The tool and its arguments.
  Strings words() const;

  Word tool;
  std::vector<Argument> arguments;
  std::string folder;
  Environment environment;
};

std::vector<Argument> parse_arguments(const Words& words);

bool is_fortran_source(std::string_view path);

/// Replaces each `@file` by its contents. Those words have no origin, since the file is not ours to edit.
Words expand_response_files(const Words& words, const std::string& folder);

}  // namespace linkcheck
