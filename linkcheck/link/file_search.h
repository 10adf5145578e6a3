// Where a linker finds the files that a line, a script or a library names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linkcheck/link/resolver.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

class FileSearch {
 public:
  struct Found {
    std::string path;
    const File* file = nullptr;  ///< Null if the search failed.
    std::vector<SkippedFile> skipped;
  };

  FileSearch(FileSet& files, const LinkResult& link, const Resolver& resolver, const Linker& linker,
             const Environment& environment);

  Found library(const LinkItem& item);
  /// `script` is the path of the linker script that names the file, if one does.
  Found file(const LinkItem& item, const std::string& script);
  /// GNU ld's search for a library's own dependency. -L plays no part in it.
  Found dependency(const std::string& name, const LinkInput& needed_by);

  void add_folders(const Strings& folders);

 private:
  const File& open(const std::string& path) const;
  std::string in_sysroot(const std::string& folder) const;
  const Strings& built_in_folders();
  bool is_passed_over(const File& file, const LinkItem& item) const;
  bool suits_line(const Binary& dependency) const;
  Found search(const LinkItem& item, const Strings& names, Strings first_folders);

  FileSet& files_;
  const LinkResult& link_;
  const Resolver& resolver_;
  const Linker& linker_;
  const Environment& environment_;
  std::string sysroot_;
  Strings folders_;
  std::optional<Strings> built_in_folders_;
  std::optional<Strings> configured_folders_;
};

}  // namespace linkcheck
