#include "linkcheck/image/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <nettle/sha2.h>
#include <zlib.h>

#include <array>
#include <climits>
#include <cstring>

#include "linkcheck/support/path.h"
#include "linkcheck/support/process.h"

namespace linkcheck {
namespace {

constexpr std::size_t kBufferSize = 256 << 10;
constexpr std::uint64_t kBlock = 512;
constexpr std::string_view kSha256 = "sha256:";

/// A slice's bytes in order, as libarchive asks for them.
class Input {
 public:
  enum class Verify { Nothing, Digest, GzipChecksum };

  Input(const Slice& slice, Verify verify) : slice_(slice), file_(slice.open()), verify_(verify) {
    sha256_init(&hash_);
    // libarchive does not compare gzip's checksum; zlib's own reader does. It reads to the end of the file.
    if (verify != Verify::GzipChecksum) return;
    gzip_.reset(gzopen(slice.path.c_str(), "rbe"));
    if (!gzip_) slice.fail(strerror(errno));
    gzbuffer(gzip_.get(), kBufferSize / 4);
  }

  /// Sets `problem` and gives nothing on failure, since no exception may pass through libarchive.
  std::string_view next() {
    const ssize_t count = gzip_ ? inflate() : read();
    return {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }

  std::uint64_t skip(std::uint64_t count) {
    count = verify_ == Verify::Nothing ? std::min(count, slice_.size - position_) : 0;
    position_ += count;
    return count;
  }

  std::string digest() {
    std::array<std::uint8_t, SHA256_DIGEST_SIZE> bytes{};
    sha256_digest(&hash_, bytes.size(), bytes.data());
    std::string text(kSha256);
    for (const std::uint8_t byte : bytes) text += sformat("{:02x}", byte);
    return text;
  }

  std::string problem;

 private:
  ssize_t read() {
    const ssize_t count =
        pread(file_.get(), buffer_.data(), std::min<std::uint64_t>(buffer_.size(), slice_.size - position_),
              static_cast<off_t>(slice_.offset + position_));
    if (count < 0) problem = strerror(errno);
    if (count <= 0) return count;
    position_ += static_cast<std::uint64_t>(count);
    if (verify_ == Verify::Digest)
      sha256_update(&hash_, static_cast<std::size_t>(count), reinterpret_cast<std::uint8_t*>(buffer_.data()));
    return count;
  }

  ssize_t inflate() {
    const int count = gzread(gzip_.get(), buffer_.data(), kBufferSize);
    int status = Z_OK;
    gzerror(gzip_.get(), &status);
    if (status != Z_OK) problem = status == Z_BUF_ERROR ? "it is truncated" : "its gzip data is damaged";
    return count;
  }

  const Slice& slice_;
  Descriptor file_;
  Verify verify_;
  std::uint64_t position_ = 0;
  std::vector<char> buffer_ = std::vector<char>(kBufferSize);
  sha256_ctx hash_{};
  std::unique_ptr<gzFile_s, int (*)(gzFile)> gzip_{nullptr, gzclose};
};

class TarReader {
 public:
  explicit TarReader(const Slice& slice, Input::Verify verify = Input::Verify::Nothing)
      : slice_(slice), input_(slice, verify) {
    for (const auto support : {archive_read_support_format_tar, archive_read_support_format_empty,
                               archive_read_support_filter_gzip, archive_read_support_filter_zstd,
                               archive_read_support_filter_xz, archive_read_support_filter_bzip2}) {
      // Anything less means that libarchive would start an outside program.
      if (support(tar()) != ARCHIVE_OK) slice.fail("this libarchive lacks gzip, zstd, xz or bzip2");
    }
    const auto read = [](archive*, void* input, const void** buffer) {
      const std::string_view bytes = static_cast<Input*>(input)->next();
      *buffer = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    };
    const auto skip = [](archive*, void* input, la_int64_t count) {
      return static_cast<la_int64_t>(static_cast<Input*>(input)->skip(static_cast<std::uint64_t>(count)));
    };
    if (archive_read_open2(tar(), &input_, nullptr, read, skip, nullptr) != ARCHIVE_OK)
      fail("it is not a whole tar, docker, OCI, squashfs or SIF image: ");
  }

  /// None at the end. A file's contents are left for next_bytes().
  std::optional<Member> next_member() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(tar(), &entry);
    if (status == ARCHIVE_EOF || (status == ARCHIVE_FATAL && ends_unpadded())) return std::nullopt;
    // A name that is not ASCII draws a warning, and is then given as stored.
    const bool usable = status == ARCHIVE_OK || (status == ARCHIVE_WARN && archive_errno(tar()) == EILSEQ);
    if (!usable || archive_entry_pathname(entry) == nullptr) fail();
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
      filled_.resize(kBufferSize);
      const la_ssize_t count = archive_read_data(tar(), filled_.data(), filled_.size());
      if (count < 0) fail();
      return {filled_.data(), static_cast<std::size_t>(count)};
    }
    const void* bytes = nullptr;
    std::size_t count = 0;
    la_int64_t offset = 0;
    if (archive_read_data_block(tar(), &bytes, &count, &offset) < ARCHIVE_OK) {
      if (!ends_unpadded()) fail();
      return {};
    }
    return {static_cast<const char*>(bytes), count};
  }

  std::uint64_t size() const { return size_; }
  std::uint64_t position() const { return static_cast<std::uint64_t>(archive_filter_bytes(tar(), 0)); }
  bool is_compressed() const { return archive_filter_code(tar(), 0) != ARCHIVE_FILTER_NONE; }

  /// After the last member. libarchive takes an archive that is cut between two members for whole.
  void verify(const std::string& digest) {
    const bool has_end_mark =
        position() % kBlock == 0 && archive_filter_bytes(tar(), 0) > archive_read_header_position(tar());
    while (!input_.next().empty()) throw_if_interrupted();
    if (!input_.problem.empty()) slice_.fail(input_.problem);
    if (digest.empty() && !has_end_mark) slice_.fail("it is truncated");
    if (!digest.empty() && input_.digest() != digest)
      slice_.fail("it is truncated or damaged: its bytes do not match its digest");
  }

 private:
  archive* tar() const { return tar_.get(); }

  /// `umoci insert` leaves out the padding after the last file, and container engines let that pass.
  bool ends_unpadded() const { return position() == contents_end_ && contents_end_ % kBlock != 0; }

  [[noreturn]] void fail(const std::string& lead = {}) const {
    const char* cause = archive_error_string(tar());
    slice_.fail(!input_.problem.empty() ? input_.problem
                                        : lead + (cause != nullptr ? cause : "it is truncated or damaged"));
  }

  const Slice& slice_;
  Input input_;
  std::unique_ptr<archive, int (*)(archive*)> tar_{archive_read_new(), archive_read_free};
  std::uint64_t size_ = 0;
  std::uint64_t contents_end_ = 0;
  bool sparse_ = false;
  std::vector<char> filled_;
};

bool is_file(const Member& member) { return member.item.type == FileType::File && !member.hard_link; }

}  // namespace

Members read_tar(const Slice& archive, const Digests& digests, Spool& spool) {
  std::string digest = digests.as_stored;
  if (digest.empty() && !digests.if_uncompressed.empty() && !TarReader(archive).is_compressed())
    digest = digests.if_uncompressed;
  if (!digest.starts_with(kSha256)) digest.clear();
  const bool is_gzip_file = archive.offset == 0 && archive.read(0, 2) == "\x1f\x8b";
  TarReader reader(archive, !digest.empty() ? Input::Verify::Digest
                            : is_gzip_file  ? Input::Verify::GzipChecksum
                                            : Input::Verify::Nothing);
  Members members;
  while (std::optional<Member> member = reader.next_member()) {
    spool.count_entry(reader.size());
    if (is_file(*member))
      spool.take(member->path, reader.size(), [&] { return reader.next_bytes(); }, member->item);
    members.push_back(std::move(*member));
  }
  reader.verify(digest);
  return members;
}

std::string first_member_of_tar(const Slice& archive) {
  TarReader reader(archive);
  std::optional<Member> member = reader.next_member();
  if (member && member->path == "/") member = reader.next_member();
  return member ? member->path : "";
}

std::map<std::string, Slice> index_tar(const Slice& archive, Spool& spool) {
  TarReader reader(archive);
  std::map<std::string, Slice> files;
  std::map<std::string, std::string> links;  // `docker save` stores a repeated layer as a link.
  while (const std::optional<Member> member = reader.next_member()) {
    spool.count_entry(reader.is_compressed() ? reader.size() : 0);
    const std::string& target = member->item.link_target;
    if (!target.empty()) {
      links[member->path] =
          path_in_image(join_path(member->hard_link ? "/" : folder_of(member->path), target));
    } else if (is_file(*member) && reader.is_compressed()) {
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
