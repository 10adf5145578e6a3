// A slice's bytes in order, checked as they pass. All failures throw Error.
#pragma once

#include <nettle/sha2.h>
#include <zlib.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/image/slice.h"

namespace linkcheck {

class StoredBytes {
 public:
  /// With GzipChecksum the bytes come inflated.
  enum class Verify { Nothing, Digest, GzipChecksum };
  static constexpr std::string_view kDigestPrefix = "sha256:";

  explicit StoredBytes(const Slice& slice, Verify verify = Verify::Nothing);

  /// They last until the next call; none at the end.
  std::string_view next();
  /// Returns how many it did skip, which is none if they must be verified.
  std::uint64_t skip(std::uint64_t count);
  /// Of all that was read.
  std::string digest();

 private:
  std::size_t read();
  std::size_t inflate();

  const Slice& slice_;
  Descriptor file_;
  Verify verify_;
  std::uint64_t position_ = 0;
  std::vector<char> buffer_;
  sha256_ctx hash_{};
  std::unique_ptr<gzFile_s, int (*)(gzFile)> gzip_{nullptr, gzclose};
};

}  // namespace linkcheck
