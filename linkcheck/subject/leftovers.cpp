#include "linkcheck/subject/leftovers.h"

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Kind = MakeStep::Kind;

bool is_regular_file(const std::string& path, FileSet& disk) {
  return disk.root().entry(path).type == FileType::File;
}

Strings objects_of(const MakeReplay& make, FileSet& disk, bool with_users_settings) {
  Strings objects;
  for (const MakeStep& step : make.steps) {
    const bool is_users =
        step.command.tool.span || std::ranges::any_of(step.command.arguments, [](const Argument& argument) {
          return static_cast<bool>(argument.span);
        });
    if (step.kind == Kind::Compile && is_users == with_users_settings && is_regular_file(step.output, disk))
      add_once(objects, step.output);
  }
  return objects;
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

Strings independent_objects(const MakeReplay& make, FileSet& disk) { return objects_of(make, disk, false); }

Strings products_of_make(const MakeReplay& make, FileSet& disk) {
  Strings products = objects_of(make, disk, true);
  for (const MakeStep& step : make.steps) {
    if (!is_regular_file(step.output, disk) || contains(products, step.output)) continue;
    const File& file = disk.open(step.output);
    // Any other archive can stay, since make replaces its members one by one.
    if ((step.kind == Kind::Touch && file.kind == File::Kind::Empty) ||
        (step.kind == Kind::Archive && holds_just(file, products, disk)))
      products.push_back(step.output);
  }
  return products;
}

}  // namespace linkcheck
