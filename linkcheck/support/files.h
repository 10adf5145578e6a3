// Whole files on this machine, and scratch folders. Failures throw Error with the path and the cause.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <functional>
#include "linkcheck/support/text.h"

namespace linkcheck {

/// No make file, log or HPL.dat that people have comes near this.
constexpr std::size_t kTextFileLimit = std::size_t{256} << 20;

std::string read_file(const std::string& path);
/// Reads an open descriptor to its end; `name` is for messages.
std::string read_all(int descriptor, const std::string& name);

/// Replaces a file in one step, so that it is always whole. Keeps its mode, owner and links to it.
void write_file(const std::string& path, std::string_view text);
/// Writes a new file in one step. False, with nothing changed, if the name is taken.
bool create_file(const std::string& path, std::string_view text);

std::string current_folder();

/// The paths that match a shell pattern, sorted, and relative to `folder` if the pattern is.
Strings match_pattern(const std::string& pattern, const std::string& folder);
using PatternMatcher = std::function<Strings(const std::string& pattern, const std::string& folder)>;

/// A new folder under TMPDIR, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

  /// For a process that must end without unwinding.
  static void remove_all();

 private:
  std::string path_;
};

}  // namespace linkcheck
