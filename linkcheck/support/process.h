// Starts programs from an argument vector, with a time limit, and leaves none of their children behind.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "linkcheck/support/environment.h"
#include "linkcheck/support/text.h"

namespace linkcheck {

/// How long a `$(shell)`, a backtick or a compiler's dry run may take.
constexpr std::chrono::seconds kQueryTimeLimit{30};

struct Invocation {
  Strings arguments;
  std::string folder;  ///< Empty: ours.
  Environment environment;
  std::chrono::seconds time_limit = kQueryTimeLimit;  ///< Zero: none.
  /// If set, gets standard output and error as they come, and both are kept in Outcome::output.
  std::function<void(std::string_view)> on_output;
};

struct Outcome {
  int status = 0;  ///< As a shell reports it: 127 if it could not start, 128 + the signal if killed.
  bool timed_out = false;
  std::string output;
  std::string errors;
};

Outcome run(const Invocation& invocation);

/// As run(), for a program that should answer at once: throws Error if it hangs.
Outcome ask(const Invocation& invocation);

/// The executable that a shell in `folder` would start for `name`.
std::optional<std::string> find_program(const std::string& name, const Environment& environment,
                                        std::string_view folder = {});

/// Thrown after Ctrl-C or a termination signal, so that destructors end children and remove scratch files.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

void catch_interrupts();
void throw_if_interrupted();

}  // namespace linkcheck
