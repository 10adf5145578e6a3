// GNU make's built-in functions. A word that passes through unchanged keeps its origin.
#pragma once

#include <optional>
#include <string_view>

#include "linkcheck/make/makefile.h"

namespace linkcheck {

/// `body` is what stands between the brackets, and `opener` the first of them. None if it names no function.
std::optional<TracedText> call_function(Makefile& makefile, const TracedText& body, char opener, Span where);

TracedText substitute_pattern(Makefile& makefile, std::string_view pattern, std::string_view replacement,
                              const TracedText& words, Span where);

}  // namespace linkcheck
