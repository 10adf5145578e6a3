#include "linkcheck/image/stored_bytes.h"

#include <array>
#include <cstring>

#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

constexpr std::size_t kBufferSize = 256 << 10;

}  // namespace

StoredBytes::StoredBytes(const Slice& slice, Verify verify)
    : slice_(slice), file_(slice.open()), verify_(verify), buffer_(kBufferSize) {
  sha256_init(&hash_);
  // libarchive does not compare gzip's checksum; zlib's own reader does. It reads to the end of the file.
  if (verify != Verify::GzipChecksum) return;
  gzip_.reset(gzopen(slice.path.c_str(), "rbe"));
  if (!gzip_) slice.fail(strerror(errno));
  gzbuffer(gzip_.get(), kBufferSize / 4);
}

std::string_view StoredBytes::next() { return {buffer_.data(), gzip_ ? inflate() : read()}; }

std::uint64_t StoredBytes::skip(std::uint64_t count) {
  count = verify_ == Verify::Nothing ? std::min(count, slice_.size - position_) : 0;
  position_ += count;
  return count;
}

std::string StoredBytes::digest() {
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> bytes{};
  sha256_digest(&hash_, bytes.size(), bytes.data());
  std::string text(kDigestPrefix);
  for (const std::uint8_t byte : bytes) text += sformat("{:02x}", byte);
  return text;
}

std::size_t StoredBytes::read() {
  const ssize_t result =
      pread(file_.get(), buffer_.data(), std::min<std::uint64_t>(buffer_.size(), slice_.size - position_),
            static_cast<off_t>(slice_.offset + position_));
  if (result < 0) slice_.fail(strerror(errno));
  const auto count = static_cast<std::size_t>(result);
  position_ += count;
  if (verify_ == Verify::Digest)
    sha256_update(&hash_, count, reinterpret_cast<std::uint8_t*>(buffer_.data()));
  return count;
}

std::size_t StoredBytes::inflate() {
  const int count = gzread(gzip_.get(), buffer_.data(), kBufferSize);
  int status = Z_OK;
  gzerror(gzip_.get(), &status);
  if (status != Z_OK) slice_.fail(status == Z_BUF_ERROR ? "it is truncated" : "its gzip data is damaged");
  return static_cast<std::size_t>(count);
}

}  // namespace linkcheck
