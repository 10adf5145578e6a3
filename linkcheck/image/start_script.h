// Works out the variables that a start-up script sets, without running anything.
#pragma once

#include "linkcheck/fs/root.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

/// Follows assignments, `export`, `unset`, `if`, `&&`, `||` and `test` as a shell would. A value that only a
/// command could give is left as it was, and any other command is taken to succeed. Functions, loops and
/// `case` are passed over.
void follow_start_script(std::string_view script, Root& root, Environment& environment);

}  // namespace linkcheck
