#include "linkcheck/image/slice.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

#include "linkcheck/support/error.h"
#include "linkcheck/support/text.h"

namespace linkcheck {

Slice Slice::of_file(const std::string& path, std::string name) {
  Slice slice{std::move(name), path};
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) slice.fail(strerror(errno));
  if (!S_ISREG(status.st_mode)) slice.fail("it is not a regular file");
  slice.size = static_cast<std::uint64_t>(status.st_size);
  return slice;
}

Descriptor Slice::open() const {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail(strerror(errno));
  return file;
}

std::string Slice::read(std::uint64_t at, std::uint64_t count) const {
  if (at >= size) return {};
  std::string bytes(std::min(count, size - at), '\0');
  const ssize_t got = pread(open().get(), bytes.data(), bytes.size(), static_cast<off_t>(offset + at));
  if (got < 0) fail(strerror(errno));
  bytes.resize(static_cast<std::size_t>(got));
  return bytes;
}

Slice Slice::part(std::uint64_t at, std::uint64_t count) const {
  if (at > size || count > size - at) fail("it is truncated");
  return {name, path, offset + at, count};
}

void Slice::fail(std::string_view cause) const { throw Error(sformat("cannot read {}: {}", name, cause)); }

}  // namespace linkcheck
