#include "tool/arguments/make_arch_file.h"

#include <filesystem>

#include "linkcheck/support/path.h"

namespace tool {

std::string make_arch_file(const Arguments& arguments) {
  const std::string here = "Make." + arguments.arch;
  const std::string in_tree = join_path(arguments.options.tree, here);
  return !std::filesystem::exists(here) && std::filesystem::exists(in_tree) ? in_tree : here;
}

}  // namespace tool
