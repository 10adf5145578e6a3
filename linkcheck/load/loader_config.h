// The loader's settings under a root: ld.so.conf, ld.so.cache, and what is compiled into ld.so itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "linkcheck/elf/cpu.h"
#include "linkcheck/elf/file_set.h"
#include "linkcheck/support/name_table.h"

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

  bool empty() const { return count_ == 0; }
  /// The path that ld.so would try; empty if there is none. The lists are those of a LoaderProfile.
  std::string find(std::string_view name, Target target, const Strings& hwcaps,
                   const Strings& legacy = {}) const;

 private:
  std::uint32_t word(std::size_t offset) const;
  std::uint32_t field(std::uint32_t entry, std::size_t offset) const;
  std::string_view text(std::uint32_t entry, std::size_t offset) const;
  bool suits(std::uint32_t entry, const Strings& legacy) const;

  std::string_view bytes_;
  std::string_view strings_;
  std::size_t count_ = 0;
  bool old_format_ = false;
  bool big_endian_ = false;
  NameTable names_{0};
};

/// The entries of one of musl's search paths, in which an empty entry means nothing.
Strings musl_path_entries(std::string_view list);

struct LoaderProfile {
  /// Reads the strings of an ld.so; where there is none, the usual values for the target stand in.
  LoaderProfile(std::string_view interpreter_bytes, Target target, const Cpu* cpu);
  /// For musl's loader, which takes its folders from a file and has neither a cache nor subfolders.
  LoaderProfile(Root& root, const std::string& interpreter);

  bool is_musl = false;
  Strings system_folders;
  std::string lib_token;  ///< The value of $LIB.
  std::string platform;
  Strings hwcaps;      ///< Names such as x86-64-v3, best first.
  Strings legacy;      ///< Names such as tls and haswell, which glibc honoured before 2.37.
  Strings subfolders;  ///< Tried in each folder, best first, ending with the folder itself.
};

}  // namespace linkcheck
