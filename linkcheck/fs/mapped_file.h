#pragma once

#include <string>
#include <string_view>

namespace linkcheck {

/// A read-only view of a regular file. Only the pages that are looked at get read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }
  /// Why it could not be read; empty if it could.
  const std::string& problem() const { return problem_; }

 private:
  std::string_view bytes_;
  std::string problem_;
};

}  // namespace linkcheck
