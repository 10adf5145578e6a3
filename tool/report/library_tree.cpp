#include "tool/report/library_tree.h"

namespace tool {
namespace {

using namespace linkcheck;

void add_search(const LibrarySearch& search, const std::string& indent, Strings& lines) {
  const std::string how =
      sformat("{}{}", describe(search.found_by), search.path_entry.empty() ? "" : " " + search.path_entry);
  lines.push_back(sformat("{}{} => {}", indent, search.name,
                          search.file != nullptr ? sformat("{} [{}]", search.path, how) : "not found"));
  for (const RejectedFile& skipped : search.skipped)
    lines.push_back(sformat("{}  ! skipped {}: {}", indent, skipped.path, skipped.reason));
  if (search.fatal)
    lines.push_back(sformat("{}  ! stopped at {}: {}", indent, search.fatal->path, search.fatal->reason));
}

void add_dependencies(const LoadResult& load, std::size_t parent, const std::string& indent, Strings& lines) {
  for (std::size_t index = parent + 1; index < load.objects.size(); ++index) {
    if (load.objects[index].requester != parent) continue;
    add_search(load.objects[index], indent, lines);
    add_dependencies(load, index, indent + "  ", lines);
  }
  for (const LibrarySearch& search : load.missing) {
    if (search.requester == parent) add_search(search, indent, lines);
  }
}

}  // namespace

Strings render_library_tree(const LoadResult& load) {
  Strings lines{load.request.path};
  add_dependencies(load, 0, "  ", lines);
  return lines;
}

}  // namespace tool
