#include "tool/arguments/make_arch_file.h"

#include <filesystem>

#include "linkcheck/support/path.h"

namespace tool {

const TreeLayout& layout_here(const Arguments& arguments) {
  FolderRoot disk;
  return arguments.options.bundled_solver || !arguments.options.tree.empty()
             ? kHplLayout
             : layout_of(disk, arguments.options.folder);
}

std::string make_arch_file(const Arguments& arguments) {
  const std::string here = "Make." + arguments.arch;
  if (const TreeLayout& layout = layout_here(arguments); &layout != &kHplLayout)
    return join_path(layout.settings_folder.substr(1), here);
  const std::string in_tree = join_path(arguments.options.tree, here);
  return !std::filesystem::exists(here) && std::filesystem::exists(in_tree) ? in_tree : here;
}

Subject make_arch_subject(const Arguments& arguments, const std::string& name) {
  Subject subject = Subject::make_arch(name, arguments.options.folder);
  subject.add_overrides(arguments.options.overrides);
  return subject;
}

bool is_ordinary_makefile(const Arguments& arguments, const std::string& name) {
  return matches_any("Makefile makefile GNUmakefile", base_name(name)) || !arguments.make_target.empty();
}

}  // namespace tool
