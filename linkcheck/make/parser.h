// The line syntax of GNU make: comments, continuations, assignments, conditionals, directives and rules.
#pragma once

#include <string>

#include "linkcheck/make/makefile.h"

namespace linkcheck {

void parse_makefile(Makefile& makefile, const TracedText& text);

/// A VAR=value argument.
void parse_override(Makefile& makefile, const TracedText& text);

}  // namespace linkcheck
