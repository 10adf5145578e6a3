#include "linkcheck/subject/leftovers.h"

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// The regular files of a folder that match a pattern and that its Makefile names.
Strings named_by_makefile(const std::string& folder, std::string_view pattern, FileSet& files) {
  const std::string_view makefile = files.open(folder + "/Makefile").bytes;
  const std::string real_folder = files.root().resolve(folder).path;
  Strings paths;
  for (const std::string& name : files.root().list(folder)) {
    if (matches_any(pattern, name) && has_text(makefile, name) &&
        files.root().entry(join_path(real_folder, name)).type == FileType::File) {
      paths.push_back(join_path(folder, name));
    }
  }
  return paths;
}

bool holds_just(const File& library, const Strings& objects, FileSet& files) {
  if (!library.archive || library.archive->first_member() == nullptr) return false;
  return std::ranges::all_of(library.archive->members(), [&](const ArchiveMember* member) {
    const std::string* object =
        find_first(objects, [&](const std::string& path) { return base_name(path) == member->name; });
    return object != nullptr && find_text(library.bytes, files.open(*object).bytes) != std::string_view::npos;
  });
}

}  // namespace

Strings objects_made_in(const std::string& folder, FileSet& files) {
  Strings objects = named_by_makefile(folder, "*.o", files);
  std::erase_if(objects, [&](const std::string& path) {
    const std::string source = base_name(path.substr(0, path.size() - 1) + "c");
    return !files.root().is_file(join_path(folder, source)) &&
           !files.root().is_file(join_path(folder_of(folder), source));
  });
  return objects;
}

Strings products_of_make(const TreeBuild& tree, FileSet& files) {
  Strings products;
  for (const std::string& leaf : tree.existing_leaves()) {
    append(products, objects_made_in(leaf, files));
    for (const std::string& stamp : named_by_makefile(leaf, "*.grd", files)) {
      if (files.open(stamp).kind == File::Kind::Empty) products.push_back(stamp);
    }
  }
  // Any other library can stay, since make replaces its members one by one.
  const std::string library = sformat("{}/lib/{}/libhpl.a", tree.top(), tree.arch());
  if (files.open(library).real_path == library && holds_just(files.open(library), products, files))
    products.push_back(library);
  return products;
}

}  // namespace linkcheck
