// The benchmarks that are built with `make arch=NAME`, and where each keeps things.
#pragma once

#include <string>
#include <string_view>

#include "linkcheck/fs/root.h"

namespace linkcheck {

/// Paths are below the top of the tree, where make is started.
struct TreeLayout {
  std::string_view name;
  std::string_view program;
  std::string_view settings_folder;  ///< Holds Make.<arch>. It is empty for the top, as is each path here.
  std::string_view link_folder;      ///< In HPL, that has a folder for each arch.
  std::string_view topdir;           ///< What TOPdir must lead to.
  bool needs_topdir = true;
  std::string_view compiler = "CC";
  std::string_view compile_flags = "CCFLAGS";
};

inline constexpr TreeLayout kHplLayout{"HPL", "xhpl", "", "/testing/ptest", ""};
inline constexpr TreeLayout kHpccLayout{"HPCC", "hpcc", "/hpl", "/hpl/lib/arch/build", "/hpl"};
inline constexpr TreeLayout kHpcgLayout{"HPCG", "xhpcg", "/setup", "", "", false, "CXX", "CXXFLAGS"};

/// That of HPCC or HPCG if the folder is the top of such a tree, or was made by HPCG's configure; else HPL's.
const TreeLayout& layout_of(Root& root, const std::string& top);

}  // namespace linkcheck
