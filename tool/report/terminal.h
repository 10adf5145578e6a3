#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace tool {

/// Throws Error if the text cannot be written.
void print(std::FILE* stream, std::string_view text);
bool uses_colour(std::FILE* stream);

/// With control characters and stray bytes spelled out, so that a name cannot steer a terminal or break XML.
std::string printable(std::string_view text);

/// A line on standard error about work under way. On a terminal a passing one is overwritten by the next,
/// and an empty one clears it.
void show_progress(std::string_view line, bool passing = false);

}  // namespace tool
