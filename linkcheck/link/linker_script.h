// The small linker scripts that stand in for libraries, such as libc.so.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "linkcheck/link/linker_line.h"

namespace linkcheck {

struct LinkerScript {
  std::vector<LinkItem> items;
  Strings search_folders;
  Strings forced_symbols;
  bool has_commas = false;  ///< Between its inputs.
  bool inserts = false;     ///< It adds to the default script, even if given with -T.
  Target target;            ///< From OUTPUT_FORMAT.
  std::string unmodelled;   ///< The first command that the replay does not follow; nothing after it is read.
};

/// None if the text is no linker script. Each item gets the origin and the options of `named_by`.
std::optional<LinkerScript> parse_linker_script(std::string_view text, const LinkItem& named_by);

}  // namespace linkcheck
