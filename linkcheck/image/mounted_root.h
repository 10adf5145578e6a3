#pragma once

#include <memory>
#include <string>
#include <vector>

#include "linkcheck/image/image.h"

namespace linkcheck {

/// The binds, with the image's links in their mount points followed.
std::vector<Bind> resolve_mount_points(Root& image, std::vector<Bind> binds);
/// The last bind that covers a resolved path, or null.
const Bind* bind_over(std::string_view path, const std::vector<Bind>& binds);

/// An image as a container sees it: with the site's binds, and without the kernel's folders.
class MountedRoot : public Root {
 public:
  MountedRoot(std::unique_ptr<Root> image, std::vector<Bind> resolved_binds);

  Entry entry(const std::string& path) override;
  Strings children(const std::string& folder) override;
  std::string host_path(const std::string& path) override;

 private:
  std::unique_ptr<Root> image_;
  std::vector<Bind> binds_;
  FolderRoot host_;
};

}  // namespace linkcheck
