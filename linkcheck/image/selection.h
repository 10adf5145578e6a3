// Which of an image's files are examined. Folders and archives share this, so that they give one answer.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "linkcheck/elf/binary.h"
#include "linkcheck/image/image.h"

namespace linkcheck {

/// A shell pattern, in which `*` also matches slashes.
bool path_matches(const std::string& pattern, const std::string& path);

/// /proc, /sys and /dev, which the kernel fills.
bool is_kernel_folder(std::string_view path);
bool is_skipped(const std::string& path, const ImageRequest& request);
/// Also true if a folder above it is skipped.
bool lies_in_skipped(std::string path, const ImageRequest& request);

/// By its suffix, source, documentation or data, which need not be opened. Most files of an image are.
bool is_data_name(std::string_view path);
bool is_library_name(std::string_view path);

/// Older linkers do not mark a position-independent program as such, so its name and interpreter count too.
bool is_program(const Binary& binary, std::string_view path);

constexpr std::size_t kElfHeadSize = 64;
/// From a file's first bytes: its target if it is a program or shared library, whole or damaged.
std::optional<Target> linked_elf_target(std::string_view head);

}  // namespace linkcheck
