// `make arch=NAME` in a source tree laid out as netlib's.
#pragma once

#include "linkcheck/subject/c_source.h"
#include "linkcheck/subject/make_arch_build.h"

namespace linkcheck {

/// The library in src/cuda of NVIDIA's FERMI tree, which sends dgemm and dtrsm to the GPU.
struct GpuShim {
  struct Source {
    std::string path;
    SourceOutline outline;
  };

  std::string makefile;  ///< It has one of its own, which does not read Make.<arch>.
  Command compile;
  Command link;
  std::string path;
  std::string soname;
  std::vector<Source> sources;
};

/// Whether make and the shell leave a path whole wherever HPL's makefiles use TOPdir. Quotes do not help
/// there.
bool can_be_topdir(std::string_view path);

class TreeBuild : public MakeArchBuild {
 public:
  TreeBuild(Machine& machine, Subject& subject, std::string top);

  TreeBuild* tree() override { return this; }
  std::string description() const override { return "the HPL tree in " + top_; }
  std::string own_code() const override { return "HPL"; }
  std::vector<const Preprocessed*> sources() override;

  const std::string& top() const { return top_; }
  /// TOPdir as a make file can hold it: the top, or the way up to it if make or the shell would take that
  /// apart.
  std::string writable_top() const;
  /// Where the link runs, and where relative paths start.
  const std::string& leaf() const { return makefile_->folder(); }
  /// The file as read at the top of the tree, where its TOPdir is written into the Make.inc links.
  Makefile& top_makefile() { return *top_makefile_; }

  /// A variable's value as a path from the leaf, which need not exist yet.
  std::string path_of(std::string_view variable) { return resolve(makefile_->value_of(variable)); }
  std::string resolve(const std::string& path) const;
  /// The folders that this architecture's objects are compiled in, as far as they exist.
  Strings existing_leaves() const;
  /// False for a private copy of the file, on which the tree's objects and links have no bearing.
  bool is_read_by_make() const;
  /// The tree that a leaf's own copy of the file names.
  std::string topdir_in(const std::string& copy);
  /// Null if the tree has none.
  const GpuShim* shim();
  /// The file that holds HPL's only MPI-1 calls; empty if this tree lacks it.
  std::string datatype_source() const;

 private:
  /// Also the fork's and the shim's sources, since the preprocessor takes most of a check's time.
  std::shared_ptr<const Preprocessed> read_probe() override;
  void plan_products(FileSet& files) override;
  bool products_are_current();
  Strings symbols_from_sources();
  /// Reads its makefile, and returns the sources that are worth reading.
  std::vector<Compilation> find_shim();
  void plan_shim(FileSet& files);

  std::string top_;
  std::unique_ptr<Makefile> top_makefile_;

  std::vector<std::shared_ptr<const Preprocessed>> fork_sources_;
  std::optional<GpuShim> shim_;
};

}  // namespace linkcheck
