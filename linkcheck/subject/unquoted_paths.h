// Paths that are on the disk just as they are written, but that the shell would take apart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/fs/root.h"
#include "linkcheck/support/source.h"

namespace linkcheck {

constexpr std::string_view kShellSpecials = " \t'\"`\\$()&;<>|";

struct UnquotedPath {
  std::string path;  ///< Up to the end of the name that needs quoting.
  std::vector<Span> uses;
};

/// With a backslash before each of kShellSpecials. Unlike quotes, that can stand in the middle of a path.
std::string shell_escape(std::string_view name);

/// The recipe line as it was meant. Each path that had to be quoted for that is noted in `found`.
TracedText quote_real_paths(Root& root, const TracedText& line, std::vector<UnquotedPath>& found);

}  // namespace linkcheck
