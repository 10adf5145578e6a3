#pragma once

#include <string>

#include "linkcheck/image/image.h"

namespace linkcheck {

/// Fills in the ELF files of a root folder, and what could not be read. Follows no link, and opens only
/// folders and regular files.
void scan_folder(const std::string& folder, const ImageRequest& request, Image& image);

}  // namespace linkcheck
