#include "linkcheck/image/folder_scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstring>

#include "linkcheck/image/selection.h"
#include "linkcheck/support/descriptor.h"
#include "linkcheck/support/parallel.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

struct Listing {
  Strings folders;
  std::vector<ElfFile> elf_files;
  Strings unreadable;

  void failed(const std::string& path, int error) {
    if (error != ENOENT) unreadable.push_back(sformat("{} ({})", path, strerror(error)));
  }
};

mode_t mode_of(int folder, const char* name) {
  struct stat status{};
  return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_mode : 0;
}

void sniff(int folder, const char* name, const std::string& path, Listing& listing) {
  const Descriptor file(openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  std::array<char, kElfHeadSize> head;
  const ssize_t count = file ? read(file.get(), head.data(), head.size()) : -1;
  if (count < 0) {
    const int error = errno;
    // A secret such as /etc/shadow is no program.
    if ((mode_of(folder, name) & S_IXUSR) != 0 || is_library_name(name)) listing.failed(path, error);
  } else if (const auto target = linked_elf_target({head.data(), static_cast<std::size_t>(count)})) {
    listing.elf_files.push_back({path, *target});
  }
}

void list(const std::string& root, const std::string& folder, const ImageRequest& request, Listing& listing) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir((root + folder).c_str()), closedir);
  if (!stream) return listing.failed(folder, errno);
  const int descriptor = dirfd(stream.get());
  for (errno = 0; const dirent* child = readdir(stream.get()); errno = 0) {
    const std::string_view name = child->d_name;
    const unsigned type =
        child->d_type != DT_UNKNOWN ? child->d_type : IFTODT(mode_of(descriptor, child->d_name));
    if (type == DT_DIR ? name == "." || name == ".." : type != DT_REG || is_data_name(name)) continue;
    std::string path = join_path(folder, name);
    if (is_skipped(path, request)) continue;
    if (type == DT_DIR) {
      listing.folders.push_back(std::move(path));
    } else {
      sniff(descriptor, child->d_name, path, listing);
    }
  }
  if (errno != 0) listing.failed(folder, errno);
}

}  // namespace

void scan_folder(const std::string& folder, const ImageRequest& request, Image& image) {
  std::vector<Listing> listings(worker_count());
  Strings unreadable;
  for (Strings level{"/"}; !level.empty();) {
    request.progress(sformat("searching: {} so far", counted(image.elf_files.size(), "ELF file")));
    in_parallel(level.size(), [&](std::size_t index, std::size_t worker) {
      list(folder, level[index], request, listings[worker]);
    });
    level.clear();
    for (Listing& listing : listings) {
      append(level, std::exchange(listing.folders, {}));
      append(image.elf_files, std::exchange(listing.elf_files, {}));
      append(unreadable, std::exchange(listing.unreadable, {}));
    }
  }
  std::sort(image.elf_files.begin(), image.elf_files.end(),
            [](const ElfFile& a, const ElfFile& b) { return a.path < b.path; });
  std::sort(unreadable.begin(), unreadable.end());
  for (const std::string& what : unreadable) {
    image.unknown.push_back(sformat("cannot read {}; `--skip` leaves it out", what));
  }
}

}  // namespace linkcheck
