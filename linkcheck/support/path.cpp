#include "linkcheck/support/path.h"

#include <filesystem>

namespace linkcheck {

std::string base_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string join_path(std::string_view folder, std::string_view path) {
  if (path.starts_with('/') || folder.empty()) return std::string(path);
  std::string result(folder);
  if (!result.ends_with('/')) result += '/';
  return result.append(path);
}

std::string tidy_path(std::string_view path) {
  std::string result = std::filesystem::path(path).lexically_normal();
  if (result.size() > 1 && result.ends_with('/')) result.pop_back();
  return result;
}

bool is_inside(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace linkcheck
