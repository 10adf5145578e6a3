// File access under a root: this machine, a sysroot or an image. Paths are absolute and mean what they
// would mean after chroot, so neither `..` nor a symbolic link can lead outside.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "linkcheck/support/text.h"

namespace linkcheck {

enum class FileType { Missing, File, Folder, Link, Special };

/// For a folder or product whose mode nothing records.
constexpr unsigned kUsualMode = 0755;

/// What lstat and readlink say.
struct Entry {
  FileType type = FileType::Missing;
  std::string link_target;
  std::int64_t modified = 0;   ///< Nanoseconds.
  unsigned mode = kUsualMode;  ///< The permission bits.

  bool is_executable() const { return (mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0; }
};

struct Resolved {
  std::string path;  ///< Free of links and dots; if the file is missing, as far as the path led.
  Entry entry;
  bool dangling = false;  ///< The name exists, but as a link that leads nowhere.

  explicit operator bool() const { return entry.type != FileType::Missing; }
};

class Root {
 public:
  virtual ~Root() = default;

  /// These three take a path whose folder is already resolved.
  virtual Entry entry(const std::string& path) = 0;
  virtual Strings children(const std::string& folder) = 0;
  /// Where the file's bytes are on this machine.
  virtual std::string host_path(const std::string& path) = 0;

  Resolved resolve(std::string_view path);
  bool exists(std::string_view path) { return static_cast<bool>(resolve(path)); }
  bool is_folder(std::string_view path) { return resolve(path).entry.type == FileType::Folder; }
  bool is_file(std::string_view path) { return resolve(path).entry.type == FileType::File; }
  /// The names in a folder, sorted; none if it is not there.
  Strings list(std::string_view folder);

  /// The existing paths that match a shell pattern, sorted.
  Strings glob(std::string_view pattern);
  std::optional<std::string> read_text(std::string_view path);

 protected:
  /// For a root whose folders have changed.
  void forget_folders() { folders_.clear(); }

 private:
  Resolved step(const std::string& folder, std::string_view name, int& links_left);
  Resolved walk(const std::string& folder, std::string_view path, int& links_left);

  std::unordered_map<std::string, Resolved> folders_;
};

/// The paths that match `folder` + `pattern`, where only the latter is a pattern.
Strings glob_under(Root& root, const std::string& folder, const std::string& pattern);

/// A folder on this machine. It is taken not to change: each entry is read once.
class FolderRoot : public Root {
 public:
  explicit FolderRoot(const std::string& folder = "/");

  Entry entry(const std::string& path) override;
  Strings children(const std::string& folder) override;
  std::string host_path(const std::string& path) override { return prefix_ + path; }

 private:
  std::string prefix_;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, Strings> listings_;
};

/// Another root, plus the entries that a build has yet to make.
class PlannedRoot : public Root {
 public:
  explicit PlannedRoot(Root& base) : base_(base) {}

  /// Adds or replaces an entry, with any folders above it that are missing; returns its resolved path.

  std::string plan(const std::string& path, const Entry& entry);

  Entry entry(const std::string& path) override;
  Strings children(const std::string& folder) override;
  std::string host_path(const std::string& path) override { return base_.host_path(path); }

 private:
  Root& base_;
  std::map<std::string, Entry> planned_;
};

}  // namespace linkcheck
