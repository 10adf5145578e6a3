#include "linkcheck/image/file_tree.h"

#include <sys/stat.h>

#include <climits>

#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "linkcheck/support/process.h"

namespace linkcheck {
namespace {

constexpr std::string_view kWhiteout = ".wh.";
constexpr std::string_view kOpaque = ".wh..wh..opq";

/// The first path that sorts after all that start with `folder/`.
std::string past(std::string folder_with_slash) {
  ++folder_with_slash.back();
  return folder_with_slash;
}

}  // namespace

Item item_with_mode(unsigned mode) {
  return {.type = S_ISREG(mode)   ? FileType::File
                  : S_ISDIR(mode) ? FileType::Folder
                  : S_ISLNK(mode) ? FileType::Link
                                  : FileType::Special,
          .mode = mode & ALLPERMS};
}

std::string path_in_image(std::string_view name) {
  if (name.size() >= PATH_MAX) {
    throw Error(sformat("the image has a name longer than Linux allows: {}...", name.substr(0, NAME_MAX)));
  }
  std::string path;
  for (const std::string& part : split(name, '/')) {
    if (part == "..") {
      path.resize(path.empty() ? 0 : path.rfind('/'));
    } else if (!part.empty() && part != ".") {
      path.append("/").append(part);
    }
  }
  return path.empty() ? "/" : path;
}

void FileTree::remove_below(const std::string& folder) {
  const std::string prefix = join_path(folder, "");
  items_.erase(items_.lower_bound(prefix), items_.lower_bound(past(prefix)));
}

/// Returns the folder's resolved path: a layer may write through a link that a lower one made.
std::string FileTree::make_folder(const std::string& path) {
  if (path == "/") return path;
  if (const auto known = items_.find(path); known != items_.end() && known->second.type == FileType::Folder) {
    return path;
  }
  std::string place = path_in_image(join_path(make_folder(folder_of(path)), base_name(path)));
  if (const auto known = items_.find(place); known != items_.end()) {
    if (known->second.type == FileType::Folder) return place;
    const Resolved found = TreeRoot(*this).resolve(place);
    if (found.entry.type == FileType::Folder) return found.path;
  }
  spool_.count_entry(0);
  items_[place] = {};
  return place;
}

void FileTree::add(Member member) {
  if (member.path == "/") return;
  if (member.hard_link) {
    const std::string target = path_in_image(member.item.link_target);
    const auto original =
        items_.find(join_path(TreeRoot(*this).resolve(folder_of(target)).path, base_name(target)));
    if (original == items_.end() || original->second.type == FileType::Folder) {
      throw Error(sformat("{} is a hard link to {}, which is no file of the image", member.path, target));
    }
    member.item = original->second;
  }
  const std::string path = join_path(make_folder(folder_of(member.path)), base_name(member.path));
  const auto [slot, is_new] = items_.try_emplace(path);
  if (!is_new && member.item.type != FileType::Folder) remove_below(path);
  slot->second = std::move(member.item);
}

void FileTree::add_all(Members members) {
  for (; !members.empty(); members.pop_front()) {
    throw_if_interrupted();
    add(std::move(members.front()));
  }
}

void FileTree::add_layer(Members members) {
  std::erase_if(members, [&](const Member& member) {
    const std::string name = base_name(member.path);
    if (!name.starts_with(kWhiteout)) return false;
    if (name == kOpaque) {
      remove_below(folder_of(member.path));
    } else if (name != kWhiteout) {
      const std::string hidden = join_path(folder_of(member.path), name.substr(kWhiteout.size()));
      items_.erase(hidden);
      remove_below(hidden);
    }
    return true;
  });
  add_all(std::move(members));
}

Entry TreeRoot::entry(const std::string& path) {
  const auto found = tree_.items().find(path);
  if (found == tree_.items().end()) return {};
  const Item& item = found->second;
  return {.type = item.type, .link_target = item.link_target, .mode = item.mode};
}

Strings TreeRoot::children(const std::string& folder) {
  const std::string prefix = join_path(folder, "");
  const std::map<std::string, Item>& items = tree_.items();
  Strings names;
  for (auto at = items.lower_bound(prefix); at != items.end() && at->first.starts_with(prefix);) {
    const std::size_t slash = at->first.find('/', prefix.size());
    if (slash == std::string::npos) {
      names.push_back((at++)->first.substr(prefix.size()));
    } else {
      at = items.lower_bound(past(at->first.substr(0, slash + 1)));
    }
  }
  return names;
}

std::string TreeRoot::host_path(const std::string& path) {
  return tree_.spool().path_of(tree_.items().at(path).contents);
}

}  // namespace linkcheck
