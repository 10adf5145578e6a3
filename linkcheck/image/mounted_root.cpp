#include "linkcheck/image/mounted_root.h"

#include "linkcheck/image/selection.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

std::vector<Bind> resolve_mount_points(Root& image, std::vector<Bind> binds) {
  for (Bind& bind : binds) {
    std::string existing = bind.inside;
    for (; !image.exists(existing); existing = folder_of(existing)) {
      // To treat it as a folder would be to follow it on this machine.
      if (existing != bind.inside && image.resolve(existing).dangling) {
        throw Error(sformat("--bind: {} is a link that leads nowhere in the image", existing));
      }
    }
    bind.inside =
        tidy_path(join_path(image.resolve(existing).path, "./" + bind.inside.substr(existing.size())));
    if (bind.inside == "/") throw Error("--bind: a mount on / would hide the whole image");
  }
  return binds;
}

const Bind* bind_over(std::string_view path, const std::vector<Bind>& binds) {
  const auto found = std::find_if(binds.rbegin(), binds.rend(),
                                  [&](const Bind& bind) { return is_inside(path, bind.inside); });
  return found != binds.rend() ? &*found : nullptr;
}

MountedRoot::MountedRoot(std::unique_ptr<Root> image, std::vector<Bind> resolved_binds)
    : image_(std::move(image)), binds_(std::move(resolved_binds)) {}

Entry MountedRoot::entry(const std::string& path) {
  if (is_kernel_folder(path)) return {};
  const auto leads_to = [&](const Bind& bind) { return path != bind.inside && is_inside(bind.inside, path); };
  if (std::any_of(binds_.begin(), binds_.end(), leads_to)) return {.type = FileType::Folder};
  if (bind_over(path, binds_) != nullptr) return host_.entry(host_path(path));
  return image_->entry(path);
}

Strings MountedRoot::children(const std::string& folder) {
  Strings names =
      bind_over(folder, binds_) != nullptr ? host_.children(host_path(folder)) : image_->children(folder);
  for (const Bind& bind : binds_) {
    if (bind.inside == folder || !is_inside(bind.inside, folder)) continue;
    add_once(names, split(bind.inside.substr(join_path(folder, "").size()), '/')[0]);
    std::sort(names.begin(), names.end());
  }
  return names;
}

std::string MountedRoot::host_path(const std::string& path) {
  const Bind* bind = bind_over(path, binds_);
  return bind != nullptr ? bind->host + path.substr(bind->inside.size()) : image_->host_path(path);
}

}  // namespace linkcheck
