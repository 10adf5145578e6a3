// What the user says about the nodes that an image will run on.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/elf/target.h"
#include "linkcheck/support/text.h"

namespace rules {

using namespace linkcheck;

/// What a module sets for the files that match a pattern.
struct ScopedEnvironment {
  std::string pattern;
  Strings assignments;  ///< NAME=value, in which $NAME is the value so far.
};

struct ImagePolicy {
  Target target;                                ///< None: whatever the image is built for.
  std::vector<ScopedEnvironment> environments;  ///< Applied in order.
  Strings provided;  ///< Patterns for the names or paths of what the site mounts in.
  Strings required;  ///< Paths, or names on PATH.
};

}  // namespace rules
