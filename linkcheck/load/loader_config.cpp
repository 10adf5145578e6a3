#include "linkcheck/load/loader_config.h"

#include <elf.h>

#include <bit>
#include <climits>
#include <cstring>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

struct CacheLayout {
  std::size_t header_size;
  std::size_t count_offset;
  std::size_t entry_size;
};
constexpr CacheLayout kOldCache{16, 12, 12};
constexpr CacheLayout kNewCache{48, 20, 24};
enum CacheField : std::size_t { kFlagsField = 0, kNameField = 4, kPathField = 8, kCapabilityField = 16 };

void read_configuration(Root& root, const std::string& sysroot, const std::string& file, Strings& seen,
                        Strings& folders) {
  const std::string real_path = root.resolve(sysroot + file).path;
  if (contains(seen, real_path)) return;
  seen.push_back(real_path);
  for (const std::string& raw : split(root.read_text(real_path).value_or(""), '\n')) {
    const std::string line(trim(raw.substr(0, raw.find('#'))));
    const Strings words = split_blanks(line);
    if (line.starts_with('/')) add_once(folders, tidy_path(line.substr(0, line.find('='))));
    if (words.empty() || words[0] != "include") continue;
    for (auto pattern = words.begin() + 1; pattern != words.end(); ++pattern) {
      for (const std::string& match : root.glob(sysroot + join_path(folder_of(file), *pattern))) {
        read_configuration(root, sysroot, match.substr(sysroot.size()), seen, folders);
      }
    }
  }
}

/// ld.so keeps its folders as one run of NUL-terminated names, each ending in a slash.
Strings find_system_folders(std::string_view bytes) {
  const auto is_folder = [](std::string_view text) {
    return text.starts_with('/') && text.ends_with('/') && text.contains("/lib") && !text.contains(' ');
  };
  for (std::size_t at = bytes.find("/lib"); at != std::string_view::npos; at = bytes.find("/lib", at + 1)) {
    Strings folders;
    for (std::size_t start = bytes.rfind('\0', at) + 1; start < bytes.size();) {
      const std::string_view text = bytes.substr(start, bytes.find('\0', start) - start);
      if (!is_folder(text)) break;
      folders.push_back(tidy_path(text));
      start += text.size() + 1;
    }
    if (!folders.empty()) return folders;
  }
  return {};
}

struct ProcessorFeatures {
  Strings hwcaps;
  std::string platform;
  Strings legacy;  ///< What glibc before 2.37 also searched, in every combination.
};

/// Those of `cpu` if it is of the target's kind; otherwise those of any current node.
ProcessorFeatures features_of(Target target, const Cpu* cpu) {
  const Processor* processor = processor_of(target);
  ProcessorFeatures features{{}, std::string(processor != nullptr ? processor->name : ""), {}};
  if (cpu == nullptr || cpu->machine != target.machine) {
    cpu = cpu_named(target.machine == EM_PPC64 ? "power9" : "x86-64-v3");
  }
  if (cpu->machine == target.machine) features.hwcaps = cpu->hwcaps();
  if (target.machine == EM_PPC64) features.platform = features.hwcaps.empty() ? "power8" : features.hwcaps[0];
  if (target.machine == EM_386) features.platform = "i686";
  if (target.machine == EM_X86_64) {
    if (cpu->is_intel && contains(features.hwcaps, "x86-64-v3")) features.platform = "haswell";
    if (cpu->is_intel && contains(features.hwcaps, "x86-64-v4")) features.legacy.emplace_back("avx512_1");
    features.legacy.emplace_back("x86_64");
  }
  features.legacy.insert(features.legacy.begin(), {"tls", features.platform});
  return features;
}

}  // namespace

Strings configured_library_folders(Root& root, const std::string& sysroot) {
  Strings seen;
  Strings folders;
  read_configuration(root, sysroot, "/etc/ld.so.conf", seen, folders);
  return folders;
}

std::string expand_token(const std::string& path, const std::string& name, std::string_view value) {
  if (!path.contains('$')) return path;
  const std::string bare = "$" + name;
  std::string expanded;
  for (std::string_view rest = path; !rest.empty();) {
    const bool whole = rest.starts_with(bare) && (rest == bare || !is_identifier_char(rest[bare.size()]));
    expanded += whole ? value : rest.substr(0, 1);
    rest.remove_prefix(whole ? bare.size() : 1);
  }
  return replace_all(expanded, "${" + name + "}", value);
}

LoaderCache::LoaderCache(std::string_view bytes) {
  // Before glibc 2.32 a table in the old format comes first, and ldconfig can still write it alone.
  constexpr std::size_t kByteOrderOffset = 28;
  constexpr char kBigEndian = 3;
  const std::size_t start = bytes.find("glibc-ld.so.cache1.1");
  old_format_ = start == std::string_view::npos;
  if (old_format_ && !bytes.starts_with("ld.so-1.7.0")) return;
  bytes_ = old_format_ ? bytes : bytes.substr(start);
  const CacheLayout& layout = old_format_ ? kOldCache : kNewCache;
  if (bytes_.size() < layout.header_size) return;
  big_endian_ = !old_format_ && (bytes_[kByteOrderOffset] & 3) == kBigEndian;
  count_ = std::min<std::size_t>(word(layout.count_offset),
                                 (bytes_.size() - layout.header_size) / layout.entry_size);
  strings_ = old_format_ ? bytes_.substr(layout.header_size + count_ * layout.entry_size) : bytes_;
  names_ = NameTable(count_);
  for (std::uint32_t entry = 0; entry < count_; ++entry) {
    names_.insert(NameTable::hash(text(entry, kNameField)), entry);
  }
}

std::uint32_t LoaderCache::word(std::size_t offset) const {
  std::uint32_t value = 0;
  std::memcpy(&value, bytes_.data() + offset, sizeof value);
  return big_endian_ ? be32toh(value) : le32toh(value);
}

std::uint32_t LoaderCache::field(std::uint32_t entry, std::size_t offset) const {
  const CacheLayout& layout = old_format_ ? kOldCache : kNewCache;
  return offset < layout.entry_size ? word(layout.header_size + entry * layout.entry_size + offset) : 0;
}

std::string_view LoaderCache::text(std::uint32_t entry, std::size_t offset) const {
  const std::string_view rest =
      strings_.substr(std::min<std::size_t>(field(entry, offset), strings_.size()), PATH_MAX);
  return rest.substr(0, rest.find('\0'));
}

/// Each bit of an entry's capabilities stands for one of the folders just above its file.
bool LoaderCache::suits(std::uint32_t entry, const Strings& legacy) const {
  std::string folder = folder_of(text(entry, kPathField));
  for (int bits =
           std::popcount(field(entry, kCapabilityField)) + std::popcount(field(entry, kCapabilityField + 4));
       bits > 0; --bits, folder = folder_of(folder)) {
    if (!contains(legacy, base_name(folder))) return false;
  }
  return true;
}

std::string LoaderCache::find(std::string_view name, Target target, const Strings& hwcaps,
                              const Strings& legacy) const {
  const Processor* processor = processor_of(target);
  const auto first_for = [&](std::string_view hwcap) {
    return names_.find(NameTable::hash(name), [&](std::uint32_t entry) {
      // ldconfig marks a 32-bit library that does not use libc as plain ELF.
      const std::uint32_t flags = field(entry, kFlagsField);
      const bool usable =
          processor == nullptr || flags == processor->cache_flags || (flags == 1 && target.bits == 32);
      return usable && text(entry, kNameField) == name &&
             between(text(entry, kPathField), "/glibc-hwcaps/", "/") == hwcap &&
             (!hwcap.empty() || suits(entry, legacy));
    });
  };
  std::uint32_t entry = NameTable::kNone;
  for (auto hwcap = hwcaps.begin(); hwcap != hwcaps.end() && entry == NameTable::kNone; ++hwcap) {
    entry = first_for(*hwcap);
  }
  if (entry == NameTable::kNone) entry = first_for({});
  return std::string(entry == NameTable::kNone ? "" : text(entry, kPathField));
}

Strings musl_path_entries(std::string_view list) {
  Strings entries = split(replace_all(list, "\n", ":"), ':');
  std::erase(entries, "");
  return entries;
}

LoaderProfile::LoaderProfile(Root& root, const std::string& interpreter) : is_musl(true), subfolders{""} {
  // PREFIX/lib/ld-musl-x86_64.so.1 reads PREFIX/etc/ld-musl-x86_64.path.
  const std::string name = base_name(interpreter);
  const std::string settings = sformat("etc/{}.path", name.substr(0, name.find(".so")));
  system_folders = musl_path_entries(root.read_text(join_path(folder_of(folder_of(interpreter)), settings))
                                         .value_or("/lib:/usr/local/lib:/usr/lib"));
}

LoaderProfile::LoaderProfile(std::string_view interpreter_bytes, Target target, const Cpu* cpu)
    : system_folders(find_system_folders(interpreter_bytes)) {
  const Processor* processor = processor_of(target);
  if (system_folders.empty() && processor != nullptr) {
    system_folders = {sformat("/lib/{}", processor->triplet),
                      sformat("/usr/lib/{}", processor->triplet),
                      "/lib64",
                      "/usr/lib64",
                      "/lib",
                      "/usr/lib"};
  }
  const std::string first = system_folders.empty() ? "/lib" : system_folders[0];
  lib_token = first.substr(first.find("/lib") + 1);

  const std::string_view release = between(interpreter_bytes, "release version ", ".\n");
  ProcessorFeatures features = features_of(target, cpu);
  platform = features.platform;
  // An ld.so before 2.33 does not print its version.
  if (interpreter_bytes.contains("glibc-hwcaps")) hwcaps = features.hwcaps;
  for (const std::string& name : hwcaps) subfolders.push_back("glibc-hwcaps/" + name);
  if (release.empty() || compare_versions(release, "2.37") < 0) legacy = features.legacy;
  const std::size_t count = legacy.size();
  for (std::size_t chosen = std::size_t{1} << count; chosen-- > 0;) {
    Strings parts;
    for (std::size_t i = 0; i < count; ++i) {
      if (((chosen >> (count - 1 - i)) & 1) != 0) parts.push_back(legacy[i]);
    }
    add_once(subfolders, join(parts, "/"));
  }
}

}  // namespace linkcheck
