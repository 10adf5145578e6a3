#include "linkcheck/fs/root.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <memory>

#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// The kernel gives up after as many.
constexpr int kLinkLimit = 40;
/// Through links to folders, each `*` of a pattern can multiply the paths.
constexpr std::size_t kMostMatches = 100'000;

Resolved folder_at(std::string path) { return {std::move(path), {.type = FileType::Folder}}; }

}  // namespace

Resolved Root::step(const std::string& folder, std::string_view name, int& links_left) {
  if (name.empty() || name == ".") return folder_at(folder);
  if (name == "..") return folder_at(folder_of(folder));
  Resolved found{join_path(folder, name), {}};
  found.entry = entry(found.path);
  if (found.entry.type != FileType::Link) return found;
  Resolved target =
      --links_left < 0 ? Resolved{found.path, {}} : walk(folder, found.entry.link_target, links_left);
  target.dangling = !target;
  return target;
}

Resolved Root::walk(const std::string& folder, std::string_view path, int& links_left) {
  Resolved current = folder_at(path.starts_with('/') ? "/" : folder);
  for (const std::string& name : split(path, '/')) {
    if (current.entry.type != FileType::Folder) return {join_path(current.path, name), {}};
    current = step(current.path, name, links_left);
  }
  return current;
}

Resolved Root::resolve(std::string_view path) {
  int links_left = kLinkLimit;
  const std::size_t slash = path.rfind('/');
  const std::string folder(path.substr(0, slash + 1));
  auto known = folders_.find(folder);
  if (known == folders_.end()) known = folders_.emplace(folder, walk("/", folder, links_left)).first;
  const Resolved& parent = known->second;
  if (parent.entry.type != FileType::Folder) return {tidy_path(path), {}};
  return step(parent.path, path.substr(slash + 1), links_left);
}

Strings Root::list(std::string_view folder) {
  const Resolved found = resolve(folder);
  return found.entry.type == FileType::Folder ? children(found.path) : Strings();
}

Strings Root::glob(std::string_view pattern) {
  Strings paths{"/"};
  for (const std::string& part : split(pattern, '/')) {
    if (part.empty()) continue;
    Strings longer;
    for (const std::string& folder : paths) {
      if (part.find_first_of("*?[") == std::string::npos) {
        if (exists(join_path(folder, part))) longer.push_back(join_path(folder, part));
        continue;
      }
      for (const std::string& name : list(folder)) {
        if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) longer.push_back(join_path(folder, name));
      }
      if (longer.size() > kMostMatches)
        throw Error(sformat("{} matches more than {} paths", pattern, kMostMatches));
    }
    paths = std::move(longer);
  }
  return paths;
}

std::optional<std::string> Root::read_text(std::string_view path) {
  const Resolved found = resolve(path);
  if (found.entry.type != FileType::File) return std::nullopt;
  const std::string host = host_path(found.path);
  if (access(host.c_str(), R_OK) != 0) return std::nullopt;
  return read_file(host);
}

Strings glob_under(Root& root, const std::string& folder, const std::string& pattern) {
  std::string literal;
  for (const char c : folder)
    literal += std::string_view("*?[\\").contains(c) ? sformat("[\\{}]", c) : std::string(1, c);
  return root.glob(literal + pattern);
}

FolderRoot::FolderRoot(const std::string& folder) : prefix_(folder == "/" ? "" : folder) {}

Entry FolderRoot::entry(const std::string& path) {
  const auto [slot, is_new] = entries_.try_emplace(path);
  Entry& found = slot->second;
  struct stat status{};
  if (!is_new || lstat(host_path(path).c_str(), &status) != 0) return found;

  found.modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  found.mode = status.st_mode & ALLPERMS;
  found.type = S_ISREG(status.st_mode)   ? FileType::File
               : S_ISDIR(status.st_mode) ? FileType::Folder
               : S_ISLNK(status.st_mode) ? FileType::Link
                                         : FileType::Special;
  if (found.type == FileType::Link) {
    std::array<char, PATH_MAX> target;
    const ssize_t length = readlink(host_path(path).c_str(), target.data(), target.size());
    found.link_target.assign(target.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  }
  return found;
}

Strings FolderRoot::children(const std::string& folder) {
  const auto [slot, is_new] = listings_.try_emplace(folder);
  Strings& names = slot->second;
  if (!is_new) return names;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(host_path(folder).c_str()), closedir);
  while (const dirent* child = stream ? readdir(stream.get()) : nullptr) {
    const std::string_view name = child->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string PlannedRoot::plan(const std::string& path, const Entry& entry) {
  const std::string above = folder_of(path);
  const Resolved folder = resolve(above);
  const std::string resolved_folder = folder ? folder.path : plan(above, {.type = FileType::Folder});
  std::string resolved = tidy_path(join_path(resolved_folder, base_name(path)));
  planned_[resolved] = entry;
  if (entry.type != FileType::File) forget_folders();
  return resolved;
}

Entry PlannedRoot::entry(const std::string& path) {
  const auto found = planned_.find(path);
  return found == planned_.end() ? base_.entry(path) : found->second;
}

Strings PlannedRoot::children(const std::string& folder) {
  Strings names = base_.children(folder);
  for (const auto& [path, entry] : planned_) {
    if (folder_of(path) != folder) continue;
    const auto place = std::lower_bound(names.begin(), names.end(), base_name(path));
    if (place == names.end() || *place != base_name(path)) names.insert(place, base_name(path));
  }
  return names;
}

}  // namespace linkcheck
