#include "linkcheck/image/selection.h"

#include <elf.h>
#include <fnmatch.h>

#include <array>

#include "linkcheck/elf/reader.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

bool path_matches(const std::string& pattern, const std::string& path) {
  return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
}

bool is_kernel_folder(std::string_view path) { return path == "/proc" || path == "/sys" || path == "/dev"; }

bool is_skipped(const std::string& path, const ImageRequest& request) {
  return is_kernel_folder(path) ||
         std::any_of(request.skipped.begin(), request.skipped.end(),
                     [&](const std::string& pattern) { return path_matches(pattern, path); });
}

bool lies_in_skipped(std::string path, const ImageRequest& request) {
  for (; path != "/"; path = folder_of(path)) {
    if (is_skipped(path, request)) return true;
  }
  return false;
}

bool is_data_name(std::string_view path) {
  constexpr auto kSuffixes = std::to_array<std::string_view>(
      {"a",   "c",    "cmake", "cpp", "css",     "cuh", "go",  "gz",  "h",   "hpp", "html",
       "js",  "json", "list",  "md",  "md5sums", "mo",  "pl",  "pm",  "png", "pod", "py",
       "pyc", "pyi",  "rs",    "rst", "svg",     "ts",  "txt", "xml", "yaml"});
  const std::size_t dot = path.rfind('.');
  return dot != std::string_view::npos && contains(kSuffixes, path.substr(dot + 1));
}

bool is_library_name(std::string_view path) {
  return path.ends_with(".so") || path.substr(path.rfind('/') + 1).contains(".so.");
}

bool is_program(const Binary& binary, std::string_view path) {
  return !is_library_name(path) && (binary.kind == BinaryKind::Program ||
                                    (!binary.dynamic.interpreter.empty() && binary.dynamic.soname.empty()));
}

std::optional<Target> linked_elf_target(std::string_view head) {
  if (!head.starts_with(kElfMagic)) return std::nullopt;
  try {
    const Target target = elf_target(head);
    const char type = head[offsetof(Elf64_Ehdr, e_type) + (target.big_endian ? 1 : 0)];
    return type == ET_EXEC || type == ET_DYN ? std::optional(target) : std::nullopt;
  } catch (const Damaged&) {
    return Target();
  }
}

}  // namespace linkcheck
