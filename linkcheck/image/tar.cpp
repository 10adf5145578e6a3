#include "linkcheck/image/tar.h"

#include <archive.h>
#include <archive_entry.h>

#include <climits>

#include "linkcheck/image/read_ahead.h"
#include "linkcheck/image/stored_bytes.h"
#include "linkcheck/support/path.h"
#include "linkcheck/support/process.h"

namespace linkcheck {
namespace {

constexpr std::size_t kTarBufferSize = 256 << 10;
constexpr std::uint64_t kBlock = 512;

/// Where libarchive gets its bytes; see StoredBytes.
struct Input {
  static Input from(StoredBytes& bytes) {
    return {[&] { return bytes.next(); }, [&](std::uint64_t count) { return bytes.skip(count); }};
  }

  std::function<std::string_view()> next;
  std::function<std::uint64_t(std::uint64_t)> skip = [](std::uint64_t) { return 0; };
};

/// An open libarchive reader of one format, which may be compressed.
class Archive {
 public:
  Archive(const Slice& slice, Input input, int (*format)(archive*))
      : slice_(slice), input_(std::move(input)) {
    for (const auto support : {format, archive_read_support_format_empty, archive_read_support_filter_gzip,
                               archive_read_support_filter_zstd, archive_read_support_filter_xz,
                               archive_read_support_filter_bzip2}) {
      // Anything less means that libarchive would start an outside program.
      if (support(get()) != ARCHIVE_OK) slice.fail("this libarchive lacks gzip, zstd, xz or bzip2");
    }
    if (archive_read_open2(get(), this, nullptr, read, skip, nullptr) != ARCHIVE_OK) {
      fail("it is not a whole tar, docker, OCI, squashfs or SIF image: ");
    }
  }

  archive* get() const { return archive_.get(); }

  /// No exception may pass through libarchive, so to it a failed input just ends.
  void throw_if_input_failed() const {
    if (input_failure_) std::rethrow_exception(input_failure_);
  }

  [[noreturn]] void fail(const std::string& lead = {}) const {
    throw_if_input_failed();
    const char* cause = archive_error_string(get());
    slice_.fail(lead + (cause != nullptr ? cause : "it is truncated or damaged"));
  }

 private:
  static la_ssize_t read(archive* /*unused*/, void* data, const void** buffer) {
    Archive& self = *static_cast<Archive*>(data);
    try {
      const std::string_view bytes = self.input_.next();
      *buffer = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.input_failure_ = std::current_exception();
      return 0;
    }
  }

  static la_int64_t skip(archive* /*unused*/, void* data, la_int64_t count) {
    return static_cast<la_int64_t>(
        static_cast<Archive*>(data)->input_.skip(static_cast<std::uint64_t>(count)));
  }

  const Slice& slice_;
  Input input_;
  std::exception_ptr input_failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

class Decompressor {
 public:
  Decompressor(const Slice& slice, StoredBytes& stored)
      : stream_(slice, Input::from(stored), archive_read_support_format_raw) {
    archive_entry* whole = nullptr;
    const int status = archive_read_next_header(stream_.get(), &whole);
    if (status < ARCHIVE_OK) stream_.fail();
    empty_ = status == ARCHIVE_EOF;
  }

  bool is_compressed() const { return archive_filter_code(stream_.get(), 0) != ARCHIVE_FILTER_NONE; }

  std::size_t fill(std::span<char> buffer) {
    const la_ssize_t count = empty_ ? 0 : archive_read_data(stream_.get(), buffer.data(), buffer.size());
    if (count < 0) stream_.fail();
    stream_.throw_if_input_failed();
    return static_cast<std::size_t>(count);
  }

 private:
  Archive stream_;
  bool empty_ = false;
};

class TarReader {
 public:
  TarReader(const Slice& slice, Input input)
      : archive_(slice, std::move(input), archive_read_support_format_tar) {}

  /// None at the end. A file's contents are left for next_bytes().
  std::optional<Member> next_member() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(tar(), &entry);
    archive_.throw_if_input_failed();
    if (status == ARCHIVE_EOF || (status == ARCHIVE_FATAL && ends_unpadded())) return std::nullopt;
    // A name that is not ASCII draws a warning, and is then given as stored.
    const bool usable = status == ARCHIVE_OK || (status == ARCHIVE_WARN && archive_errno(tar()) == EILSEQ);
    if (!usable || archive_entry_pathname(entry) == nullptr) archive_.fail();
    size_ = static_cast<std::uint64_t>(archive_entry_size(entry));
    contents_end_ = position() + size_;
    sparse_ = archive_entry_sparse_count(entry) > 0;
    const char* hard_link = archive_entry_hardlink(entry);
    const char* target = hard_link != nullptr ? hard_link : archive_entry_symlink(entry);
    Member member{path_in_image(archive_entry_pathname(entry)), item_with_mode(archive_entry_mode(entry)),
                  hard_link != nullptr};
    if (target != nullptr) member.item.link_target = std::string_view(target).substr(0, PATH_MAX);
    return member;
  }

  std::string_view next_bytes() {
    if (sparse_) {  // Only this call fills the holes, at the price of a copy.
      filled_.resize(kTarBufferSize);
      const la_ssize_t count = archive_read_data(tar(), filled_.data(), filled_.size());
      if (count < 0) archive_.fail();
      return {filled_.data(), static_cast<std::size_t>(count)};
    }
    const void* bytes = nullptr;
    std::size_t count = 0;
    la_int64_t offset = 0;
    if (archive_read_data_block(tar(), &bytes, &count, &offset) < ARCHIVE_OK) {
      if (!ends_unpadded()) archive_.fail();
      return {};
    }
    return {static_cast<const char*>(bytes), count};
  }

  std::uint64_t size() const { return size_; }
  std::uint64_t position() const { return static_cast<std::uint64_t>(archive_filter_bytes(tar(), 0)); }

  /// After the last member. libarchive takes an archive that is cut between two members for whole.
  bool has_end_mark() const {
    return position() % kBlock == 0 && archive_filter_bytes(tar(), 0) > archive_read_header_position(tar());
  }

 private:
  archive* tar() const { return archive_.get(); }

  /// `umoci insert` leaves out the padding after the last file, and container engines let that pass.
  bool ends_unpadded() const { return position() == contents_end_ && contents_end_ % kBlock != 0; }

  Archive archive_;
  std::uint64_t size_ = 0;
  std::uint64_t contents_end_ = 0;
  bool sparse_ = false;
  std::vector<char> filled_;
};

bool is_file(const Member& member) { return member.item.type == FileType::File && !member.hard_link; }

bool is_compressed(const Slice& archive) {
  StoredBytes stored(archive);
  return Decompressor(archive, stored).is_compressed();
}

struct TarListing {
  Members members;
  bool has_end_mark = false;
};

TarListing list_members(const Slice& archive, Input input, Spool& spool) {
  TarReader reader(archive, std::move(input));
  Members members;
  while (std::optional<Member> member = reader.next_member()) {
    spool.count_entry(reader.size());
    if (is_file(*member)) {
      spool.take(member->path, reader.size(), [&] { return reader.next_bytes(); }, member->item);
    }
    members.push_back(std::move(*member));
  }
  return {std::move(members), reader.has_end_mark()};
}

/// Spooling takes nearly as long as decompressing zstd, so the two go side by side.
TarListing list_compressed_members(const Slice& archive, StoredBytes& stored, Spool& spool) {
  Decompressor decompressor(archive, stored);
  ReadAhead ahead([&](std::span<char> buffer) { return decompressor.fill(buffer); });
  TarListing listing = list_members(archive, {[&] { return ahead.next(); }}, spool);
  // The stream's checksum comes after the archive's padding.
  for (std::string_view rest = ahead.next(); !rest.empty(); rest = ahead.next())
    spool.count_entry(rest.size());
  return listing;
}

}  // namespace

Members read_tar(const Slice& archive, const Digests& digests, Spool& spool) {
  using Verify = StoredBytes::Verify;
  const bool compressed = is_compressed(archive);
  std::string digest = digests.as_stored.empty() && !compressed ? digests.if_uncompressed : digests.as_stored;
  if (!digest.starts_with(StoredBytes::kDigestPrefix)) digest.clear();
  const bool is_gzip_file = archive.offset == 0 && archive.read(0, 2) == "\x1f\x8b";
  StoredBytes stored(archive, !digest.empty() ? Verify::Digest
                              : is_gzip_file  ? Verify::GzipChecksum
                                              : Verify::Nothing);

  TarListing listing = compressed ? list_compressed_members(archive, stored, spool)
                                  : list_members(archive, Input::from(stored), spool);
  while (!stored.next().empty()) throw_if_interrupted();
  if (digest.empty() && !listing.has_end_mark) archive.fail("it is truncated");
  if (!digest.empty() && stored.digest() != digest) {
    archive.fail("it is truncated or damaged: its bytes do not match its digest");
  }
  return std::move(listing.members);
}

std::string first_member_of_tar(const Slice& archive) {
  StoredBytes stored(archive);
  TarReader reader(archive, Input::from(stored));
  std::optional<Member> member = reader.next_member();
  if (member && member->path == "/") member = reader.next_member();
  return member ? member->path : "";
}

std::map<std::string, Slice> index_tar(const Slice& archive, Spool& spool) {
  StoredBytes stored(archive);
  TarReader reader(archive, Input::from(stored));
  const bool compressed = is_compressed(archive);
  std::map<std::string, Slice> files;
  std::map<std::string, std::string> links;  // `docker save` stores a repeated layer as a link.
  while (const std::optional<Member> member = reader.next_member()) {
    spool.count_entry(compressed ? reader.size() : 0);
    const std::string& target = member->item.link_target;
    if (!target.empty()) {
      links[member->path] =
          path_in_image(join_path(member->hard_link ? "/" : folder_of(member->path), target));
    } else if (is_file(*member) && compressed) {
      const Spool::Number number = spool.keep(reader.next_bytes(), [&] { return reader.next_bytes(); });
      files[member->path] = Slice::of_file(spool.path_of(number), {});
    } else if (is_file(*member)) {
      files[member->path] = archive.part(reader.position(), reader.size());
    }
  }
  for (const auto& [path, target] : links) {
    if (files.contains(target)) files[path] = files[target];
  }
  return files;
}

}  // namespace linkcheck
