// The loader's settings under a root: ld.so.conf, ld.so.cache, and what is compiled into ld.so itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "linkcheck/elf/file_set.h"

namespace linkcheck {

/// The folders that ld.so.conf lists, as paths inside `sysroot`. Linkers and ldconfig read it; ld.so never
/// does.
Strings configured_library_folders(Root& root, const std::string& sysroot = {});

/// Replaces `$NAME` and `${NAME}`.
std::string expand_token(const std::string& path, const std::string& name, std::string_view value);
inline std::string expand_origin(const std::string& path, std::string_view origin) {
  return expand_token(path, "ORIGIN", origin);
}

class LoaderCache {
 public:
  /// Bytes that are no cache make an empty one, as for ld.so. They must outlive this object.
  explicit LoaderCache(std::string_view bytes);

  bool empty() const { return entries_.empty(); }
  /// The path that ld.so would try; empty if there is none. `hwcaps` is in order of preference.
  std::string find(std::string_view name, Target target, const Strings& hwcaps) const;

 private:
  struct CacheEntry {
    std::uint32_t flags = 0;
    std::string_view path;
  };
  std::unordered_map<std::string_view, std::vector<CacheEntry>> entries_;
};

struct LoaderProfile {
  /// Reads the strings of an ld.so; where there is none, the usual values for the target stand in.
  LoaderProfile(std::string_view interpreter_bytes, Target target);

  Strings system_folders;
  std::string lib_token;  ///< The value of $LIB.
  std::string platform;
  Strings hwcaps;      ///< Names such as x86-64-v3, best first.
  Strings subfolders;  ///< Tried in each folder, best first, ending with the folder itself.
};

}  // namespace linkcheck
