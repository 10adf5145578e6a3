#include "linkcheck/fs/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <csignal>
#include <cstring>
#include <mutex>
#include <tuple>

#include "linkcheck/support/descriptor.h"
#include "linkcheck/support/files.h"

namespace linkcheck {
namespace {

/// A page that can no longer be read is a signal in the midst of any reader, from which nothing can be
/// thrown. It never strikes inside the allocator, so the handler may allocate.
void give_up(int /*signal*/) {
  constexpr int kCannotAnalyse = 2;
  constexpr std::string_view kMessage =
      "hpl-doctor: a file shrank, or its disk failed, while it was being read\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  ScratchFolder::remove_all();
  _exit(kCannotAnalyse);
}

}  // namespace

MappedFile::MappedFile(const std::string& path) {
  static std::once_flag once;
  std::call_once(once, [] { std::signal(SIGBUS, give_up); });
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    problem_ = strerror(errno);
    return;
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return;
  const void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) {
    problem_ = strerror(errno);
    return;
  }
  bytes_ = {static_cast<const char*>(address), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace linkcheck
