#include "tool/builder/source_files.h"

#include <filesystem>

#include "linkcheck/support/error.h"

namespace tool {

using namespace linkcheck;
namespace fs = std::filesystem;

std::string shared_data_folder() {
  std::string folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/hpl-doctor";
  if (!fs::exists(folder + "/hpl/main.cpp")) {
    throw Error(
        sformat("the solver's source is not in {}; install hpl-doctor with its share folder", folder));
  }
  return folder;
}

Strings files_below(const std::string& folder, std::string_view patterns) {
  Strings paths;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (matches_any(patterns, entry.path().filename().string()) && entry.is_regular_file())
      paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace tool
