// What `docker save` writes, and OCI layouts: manifests, a configuration and layers. All failures throw
// Error.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "linkcheck/image/file_tree.h"
#include "linkcheck/image/slice.h"

namespace linkcheck {

/// Finds a file of the layout by its absolute path in there.
using Store = std::function<std::optional<Slice>(const std::string&)>;

bool is_container_folder(const std::string& folder);
Store store_in_folder(const std::string& folder);

bool is_container_archive(const Slice& archive);
Store store_in_archive(const Slice& archive, Spool& spool);

/// Stacks the layers of the image that the request chooses, and sets its format and environment.
void unpack_container(const Store& store, const ImageRequest& request, Unpacked& into, Image& image);

}  // namespace linkcheck
