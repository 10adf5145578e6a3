#include "linkcheck/image/spool.h"

#include <fcntl.h>

#include <cstring>

#include "linkcheck/image/file_tree.h"
#include "linkcheck/image/selection.h"
#include "linkcheck/support/descriptor.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "linkcheck/support/process.h"

namespace linkcheck {
namespace {

/// The loader's and the container's settings, scripts that may launch MPI or be required, and impostors that
/// the loader may meet.
bool is_wanted_text(const std::string& path, std::uint64_t size, std::string_view head, bool executable) {
  constexpr std::uint64_t kLargestText = 16 << 20;
  return size <= kLargestText &&
         ((executable && head.starts_with("#!")) || is_library_name(path) || path.contains("/ld.so.") ||
          path.ends_with(".conf") || path.contains("/etc/ld-musl-") || path == "/etc/environment" ||
          path.ends_with("/os-release") || is_inside(path, "/.singularity.d"));
}

}  // namespace

Spool::Spool(ImageRequest request) : request_(std::move(request)) {
  for (const std::string_view stand_in : {"", "\n"}) keep(stand_in, [] { return std::string_view(); });
}

void Spool::count_entry(std::uint64_t size) {
  throw_if_interrupted();
  if (++entries_ > request_.most_entries) {
    throw Error(sformat("{} has more than {} entries; `--max-entries` raises the limit", request_.path,
                        request_.most_entries));
  }
  bytes_ += size;
  if (size > request_.most_bytes || bytes_ > request_.most_bytes) {
    throw Error(sformat("{} unpacks to more than {} bytes; `--max-size` raises the limit", request_.path,
                        request_.most_bytes));
  }
  show_progress();
}

void Spool::show_progress() {
  if (std::this_thread::get_id() == owner_)
    request_.progress(sformat("unpacking: {} entries, {} files kept", entries_.load(), next_ - kOther - 1));
}

void Spool::take(const std::string& path, std::uint64_t size, const Source& source, Item& item) {
  item.contents = size == 0 ? kEmpty : kOther;
  const bool executable = Entry{.mode = item.mode}.is_executable();
  if (size == 0 || (is_data_name(path) && !executable)) return;
  std::string_view first = source();
  std::string joined;
  // A decompressor may hand over the header in pieces.
  while (first.size() < std::min<std::uint64_t>(size, kElfHeadSize)) {
    joined = std::string(first);
    const std::string_view more = source();
    first = joined.append(more);
    if (more.empty()) break;
  }
  item.elf = linked_elf_target(first);
  if (item.elf || is_wanted_text(path, size, first, executable)) item.contents = keep(first, source);
  show_progress();
}

Spool::Number Spool::keep(std::string_view first, const Source& rest) {
  const Number number = next_++;
  const auto fail = [&] {
    throw Error(
        sformat("cannot write in {}: {}; TMPDIR names another place", folder_.path(), strerror(errno)));
  };
  const Descriptor file(open(path_of(number).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) fail();
  for (std::string_view bytes = first; !bytes.empty();) {
    throw_if_interrupted();
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0) fail();
    bytes.remove_prefix(static_cast<std::size_t>(count));
    if (bytes.empty()) bytes = rest();
  }
  return number;
}

std::string Spool::path_of(Number number) const { return sformat("{}/{}", folder_.path(), number); }

}  // namespace linkcheck
