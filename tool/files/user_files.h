// The one place that deletes or replaces anything in the user's folders.
//
// A file may go only if hpl-doctor, or the tree's own make, is shown to have made it. Any other file is first
// kept as FILE.orig, or as FILE.orig.1, FILE.orig.2 and so on if that name holds something else. Every
// replacement is a single rename, so a file is always whole, old or new. All failures throw Error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "linkcheck/support/source.h"

namespace tool {

/// Gives a file that the user wrote a new text, and returns the name under which the old text is kept. A
/// symbolic link stays, and its target changes. It refuses if the file no longer holds `before.text`.
std::string replace_text(const linkcheck::SourceFile& before, std::string_view text);

/// Keeps a copy of a file that is about to be removed, and returns its path.
std::string keep_copy(const std::string& path);

/// Removes files that a build in `root` made. A link is removed, and never its target. A path is left alone
/// if it is a folder, or if it lies outside `root` once the links above it are followed; those are returned.
linkcheck::Strings remove_products(const std::string& root, const linkcheck::Strings& paths);

/// Identifies the contents of a regular file, so that we know our own product again. Empty for anything else,
/// a symbolic link included.
std::string checksum_of(const std::string& path);

/// A copy of a new program or library, under a hidden name beside the place that it is meant for. It can be
/// tried there, and it disappears unless it is installed.
class StagedFile {
 public:
  StagedFile(const std::string& product, std::string destination);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const std::string& path() const { return path_; }
  const std::string& destination() const { return destination_; }

  /// Replaces what is at the destination: a link itself, and never its target. Unless that has one of
  /// `own_checksums` it is kept, and the result says where.
  std::optional<std::string> install(const linkcheck::Strings& own_checksums);

 private:
  std::string destination_;
  std::string path_;
};

/// Marks a folder as ours to overwrite and empty. It refuses one that holds files and no mark, unless one of
/// the `proofs`, which are shell patterns, matches something in it.
void claim_folder(const std::string& folder, const linkcheck::Strings& proofs);

/// Removes `name` from a claimed folder, with all that it holds and following no link. What a running
/// process is still writing may stay.
void discard(const std::string& claimed_folder, const std::string& name);

}  // namespace tool
