#include "linkcheck/load/loader_config.h"

#include <elf.h>

#include <climits>
#include <cstring>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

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
    return text.starts_with('/') && text.ends_with('/') && has_text(text, "/lib") && !has_text(text, " ");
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

/// This machine's features if it is of the target's kind; otherwise those of any current node.
ProcessorFeatures features_of(Target target) {
  const Processor* processor = processor_of(target);
  ProcessorFeatures features{{}, std::string(processor != nullptr ? processor->name : ""), {}};
  if (target.machine == EM_PPC64) features = {{"power9"}, "power9", {}};
  if (target.machine == EM_386) features.platform = "i686";
  if (target.machine == EM_X86_64) {
    features.hwcaps = {"x86-64-v3", "x86-64-v2"};
#ifdef __x86_64__
    const bool avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq");
    if (!avx2) features.hwcaps.erase(features.hwcaps.begin());
    if (avx512) features.hwcaps.insert(features.hwcaps.begin(), "x86-64-v4");
    if (avx2 && __builtin_cpu_is("intel")) features.platform = "haswell";
    if (avx512 && __builtin_cpu_is("intel")) features.legacy.emplace_back("avx512_1");
#endif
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
  if (!has_text(path, "$")) return path;
  const std::string braced = replace_all(path + '/', "$" + name + "/", "${" + name + "}/");
  return replace_all(braced.substr(0, braced.size() - 1), "${" + name + "}", value);
}

LoaderCache::LoaderCache(std::string_view bytes) {
  constexpr std::size_t kHeaderSize = 48;
  constexpr std::size_t kEntrySize = 24;
  constexpr std::size_t kCountOffset = 20;
  constexpr std::size_t kByteOrderOffset = 28;
  constexpr char kBigEndian = 3;
  // Before glibc 2.32 a table in the old format comes first.
  bytes.remove_prefix(std::min(bytes.size(), bytes.find("glibc-ld.so.cache1.1")));
  if (bytes.size() < kHeaderSize) return;
  const auto word = [&](std::size_t offset) {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return (bytes[kByteOrderOffset] & 3) == kBigEndian ? be32toh(value) : le32toh(value);
  };
  const auto text = [&](std::uint32_t offset) {
    const std::string_view rest = bytes.substr(std::min<std::size_t>(offset, bytes.size()), PATH_MAX);
    return rest.substr(0, rest.find('\0'));
  };
  const std::size_t count =
      std::min<std::size_t>(word(kCountOffset), (bytes.size() - kHeaderSize) / kEntrySize);
  entries_.reserve(count);
  for (std::size_t at = kHeaderSize; at < kHeaderSize + count * kEntrySize; at += kEntrySize) {
    entries_[text(word(at + 4))].push_back({word(at), text(word(at + 8))});
  }
}

std::string LoaderCache::find(std::string_view name, Target target, const Strings& hwcaps) const {
  const auto found = entries_.find(name);
  const Processor* processor = processor_of(target);
  if (found == entries_.end()) return {};
  const auto first_for = [&](std::string_view hwcap) {
    return find_first(found->second, [&](const CacheEntry& entry) {
      return (processor == nullptr || entry.flags == processor->cache_flags) &&
             between(entry.path, "/glibc-hwcaps/", "/") == hwcap;
    });
  };
  for (const std::string& hwcap : hwcaps) {
    if (const CacheEntry* entry = first_for(hwcap)) return std::string(entry->path);
  }
  const CacheEntry* entry = first_for({});
  return entry != nullptr ? std::string(entry->path) : std::string();
}

LoaderProfile::LoaderProfile(std::string_view interpreter_bytes, Target target)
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
  ProcessorFeatures features = features_of(target);
  platform = features.platform;
  // An ld.so before 2.33 does not print its version.
  if (has_text(interpreter_bytes, "glibc-hwcaps")) hwcaps = features.hwcaps;
  for (const std::string& name : hwcaps) subfolders.push_back("glibc-hwcaps/" + name);
  if (!release.empty() && compare_versions(release, "2.37") >= 0) features.legacy.clear();
  const std::size_t count = features.legacy.size();
  for (std::size_t chosen = std::size_t{1} << count; chosen-- > 0;) {
    Strings parts;
    for (std::size_t i = 0; i < count; ++i) {
      if (((chosen >> (count - 1 - i)) & 1) != 0) parts.push_back(features.legacy[i]);
    }
    add_once(subfolders, join(parts, "/"));
  }
}

}  // namespace linkcheck
