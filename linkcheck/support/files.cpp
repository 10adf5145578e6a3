#include "linkcheck/support/files.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "linkcheck/support/descriptor.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "linkcheck/support/process.h"

namespace linkcheck {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const std::string& path) {
  throw Error(sformat("cannot {} {}: {}", action, path, strerror(errno)));
}

/// The new text, complete on disk beside its destination and ready to take its name.
class Draft {
 public:
  Draft(const std::string& destination, std::string_view text)
      : name_{sformat("{}.{}.tmp", destination, getpid())} {
    unlink(path());
    const Descriptor file(open(path(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file) fail("write", destination);
    if (struct stat old{}; stat(destination.c_str(), &old) == 0) {
      // Only root may give a file away; anyone else becomes the owner, as with any editor.
      if (fchown(file.get(), old.st_uid, old.st_gid) != 0) errno = 0;
      fchmod(file.get(), old.st_mode);
    }
    while (!text.empty()) {
      const ssize_t count = write(file.get(), text.data(), text.size());
      if (count < 0) fail("write", destination);
      text.remove_prefix(static_cast<std::size_t>(count));
    }
    if (fsync(file.get()) != 0) fail("write", destination);
  }

  const char* path() const { return name_.path.c_str(); }

 private:
  struct Name {
    ~Name() { unlink(path.c_str()); }
    std::string path;
  } name_;
};

std::mutex scratch_mutex;
Strings scratch_folders;

}  // namespace

std::string read_all(int descriptor, const std::string& name) {
  std::string text;
  std::array<char, 65536> buffer;
  while (const ssize_t count = read(descriptor, buffer.data(), buffer.size())) {
    throw_if_interrupted();
    if (count < 0) fail("read", name);
    text.append(buffer.data(), static_cast<std::size_t>(count));
    if (text.size() > kTextFileLimit) {
      throw Error(sformat("{} is larger than {} MiB", name, kTextFileLimit >> 20));
    }
  }
  return text;
}

std::string read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail("read", path);
  return read_all(file.get(), path);
}

void write_file(const std::string& path, std::string_view text) {
  const std::string target = fs::weakly_canonical(path);
  const Draft draft(target, text);
  if (rename(draft.path(), target.c_str()) != 0) fail("write", path);
}

bool create_file(const std::string& path, std::string_view text) {
  const Draft draft(path, text);
  if (link(draft.path(), path.c_str()) == 0) return true;
  if (errno == EEXIST) return false;
  fail("write", path);
}

std::string current_folder() { return fs::current_path(); }

Strings match_pattern(const std::string& pattern, const std::string& folder) {
  const std::string prefix = pattern.starts_with('/') ? "" : join_path(folder, "");
  std::string escaped = prefix;
  for (const std::string special : {"\\", "*", "?", "["}) {
    escaped = replace_all(escaped, special, "\\" + special);
  }
  glob_t matches{};
  Strings paths;
  if (glob((escaped + pattern).c_str(), 0, nullptr, &matches) == 0) {
    for (std::size_t i = 0; i < matches.gl_pathc; ++i) {
      paths.emplace_back(matches.gl_pathv[i] + prefix.size());
    }
  }
  globfree(&matches);
  return paths;
}

ScratchFolder::ScratchFolder() : path_(fs::canonical(fs::temp_directory_path()) / "hpl-doctor.XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail("create", path_);
  const std::scoped_lock lock(scratch_mutex);
  scratch_folders.push_back(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  const std::scoped_lock lock(scratch_mutex);
  std::erase(scratch_folders, path_);
}

void ScratchFolder::remove_all() {
  const std::scoped_lock lock(scratch_mutex);
  std::error_code ignored;
  for (const std::string& folder : scratch_folders) fs::remove_all(folder, ignored);
}

}  // namespace linkcheck
