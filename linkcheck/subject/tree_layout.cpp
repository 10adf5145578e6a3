#include "linkcheck/subject/tree_layout.h"

#include "linkcheck/support/files.h"

namespace linkcheck {

const TreeLayout& layout_of(Root& root, const std::string& top) {
  if (root.is_file(sformat("{}{}/Makefile.hpcc", top, kHpccLayout.link_folder))) return kHpccLayout;
  const bool is_hpcg = root.is_folder(top + "/setup") && root.is_file(top + "/Makefile") &&
                       read_file(top + "/Makefile").contains("\nbin/xhpcg:");
  return is_hpcg ? kHpcgLayout : kHplLayout;
}

}  // namespace linkcheck
