// Paths as text. These never touch a disk, so they serve inside an image or sysroot too.
#pragma once

#include <string>
#include <string_view>

namespace linkcheck {

std::string base_name(std::string_view path);
/// "." for a bare name, "/" for a file at the top.
std::string folder_of(std::string_view path);
/// `path` itself if it is absolute.
std::string join_path(std::string_view folder, std::string_view path);
/// Removes "." and "..", without regard to symbolic links: for display and comparison only.
std::string tidy_path(std::string_view path);
bool is_inside(std::string_view path, std::string_view folder);

}  // namespace linkcheck
