#include "tool/files/user_files.h"

#include <filesystem>

#include "linkcheck/fs/mapped_file.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"

namespace tool {
namespace {

using namespace linkcheck;
namespace fs = std::filesystem;

constexpr std::string_view kMark = ".made-by-hpl-doctor";

bool is_taken(const std::string& path) { return fs::exists(fs::symlink_status(path)); }

std::string backup_suffix(int number) { return number == 0 ? ".orig" : sformat(".orig.{}", number); }

/// Saves `contents` under the first backup name that is free or holds them already, and returns its suffix.
std::string keep_contents(const std::string& path, std::string_view contents) {
  for (int number = 0;; ++number) {
    const std::string backup = path + backup_suffix(number);
    if (!is_taken(backup) && create_file(backup, contents)) {
      fs::permissions(backup, fs::status(path).permissions());
      fs::last_write_time(backup, fs::last_write_time(path));
      return backup_suffix(number);
    }
    // A link may lead to the very file that is about to be replaced.
    if (fs::is_regular_file(fs::symlink_status(backup)) && MappedFile(backup).bytes() == contents)
      return backup_suffix(number);
  }
}

/// Keeps a file, or a symbolic link as a link, and returns the suffix of the copy.
std::string keep_entry(const std::string& path) {
  if (fs::is_symlink(path)) {
    int number = 0;
    while (is_taken(path + backup_suffix(number))) ++number;
    fs::copy_symlink(path, path + backup_suffix(number));
    return backup_suffix(number);
  }
  const MappedFile file(path);
  if (!file.problem().empty())
    throw Error(sformat("cannot keep a copy of {}, so it stays in place: {}", path, file.problem()));
  return keep_contents(path, file.bytes());
}

}  // namespace

std::string replace_text(const SourceFile& before, std::string_view text) {
  if (read_file(before.path) != before.text)
    throw Error(sformat("{} changed while it was being mended; nothing was written", before.name));
  const std::string suffix = keep_contents(before.path, before.text);
  write_file(before.path, text);
  return before.name + suffix;
}

std::string keep_copy(const std::string& path) { return path + keep_entry(path); }

Strings remove_products(const std::string& root, const Strings& paths) {
  const std::string real_root = fs::canonical(root);
  Strings left;
  for (const std::string& path : paths) {
    const std::string entry = fs::weakly_canonical(folder_of(path)) / base_name(path);
    if (is_inside(entry, real_root) && !fs::is_directory(fs::symlink_status(entry))) {
      fs::remove(entry);
    } else {
      left.push_back(path);
    }
  }
  return left;
}

std::string checksum_of(const std::string& path) {
  if (!fs::is_regular_file(fs::symlink_status(path))) return {};
  const MappedFile file(path);
  if (!file.problem().empty()) return {};
  return sformat("{}-{:x}", file.bytes().size(), std::hash<std::string_view>()(file.bytes()));
}

StagedFile::StagedFile(const std::string& product, std::string destination)
    : destination_(std::move(destination)),
      path_(sformat("{}/.{}.new", folder_of(destination_), base_name(destination_))) {
  const MappedFile file(product);
  if (!file.problem().empty())
    throw Error(sformat("the build made no {}: {}", base_name(destination_), file.problem()));
  fs::remove(path_);  // A build that was killed leaves one.
  write_file(path_, file.bytes());
  fs::permissions(path_, fs::status(product).permissions());
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

std::optional<std::string> StagedFile::install(const Strings& own_checksums) {
  const std::string present = checksum_of(destination_);
  const bool ours = !present.empty() && (contains(own_checksums, present) || present == checksum_of(path_));
  std::optional<std::string> kept;
  if (is_taken(destination_) && !ours) kept = destination_ + keep_entry(destination_);
  fs::rename(path_, destination_);
  return kept;
}

void claim_folder(const std::string& folder, const Strings& proofs) {
  const std::string mark = join_path(folder, kMark);
  if (is_taken(mark)) return;
  const auto is_there = [&](const std::string& pattern) { return !match_pattern(pattern, folder).empty(); };
  if (!fs::is_empty(folder) && std::none_of(proofs.begin(), proofs.end(), is_there)) {
    throw Error(
        sformat("{} holds files that hpl-doctor did not make; name another folder with --build-dir", folder));
  }
  write_file(mark, "");
}

void discard(const std::string& claimed_folder, const std::string& name) {
  if (!is_taken(join_path(claimed_folder, kMark)))
    throw Error(sformat("{} is not a folder of hpl-doctor's, so nothing in it is removed", claimed_folder));
  std::error_code still_in_use;
  fs::remove_all(join_path(claimed_folder, name), still_in_use);
}

}  // namespace tool
