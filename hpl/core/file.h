// Files, through the C library.

#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>

namespace hpl {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// Up to the first mebibyte, which is ample for the text files read here. On failure errno says why.
inline std::optional<std::string> read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) return {};
  std::string text(std::size_t{1} << 20, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get())) return {};
  return text;
}

/// What follows `key` and its separator on the first line of a file that starts with `key`; else empty.
inline std::string find_entry(const std::string& path, const std::string& key) {
  const std::string text = "\n" + read_file(path).value_or("") + "\n";
  const std::size_t line = text.find("\n" + key);
  if (line == std::string::npos) return {};
  const std::size_t value = text.find_first_not_of(" \t:", line + 1 + key.size());
  return text.substr(value, text.find('\n', value) - value);
}

}  // namespace hpl
