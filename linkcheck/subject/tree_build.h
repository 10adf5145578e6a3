// `make arch=NAME` in a source tree of HPL, HPCC or HPCG, replayed from the tree's own makefiles.
#pragma once

#include "linkcheck/subject/make_arch_build.h"
#include "linkcheck/subject/products.h"
#include "linkcheck/subject/tree_layout.h"

namespace linkcheck {

/// Whether make and the shell leave a path whole wherever HPL's makefiles use TOPdir. Quotes do not help
/// there.
bool can_be_topdir(std::string_view path);

class TreeBuild : public MakeArchBuild {
 public:
  TreeBuild(Machine& machine, Subject& subject, std::string top);

  std::string description() const override { return sformat("the {} tree in {}", layout_.name, top_); }
  std::string own_code() const override { return std::string(layout_.name); }
  std::vector<FailedCompile> failed_compiles() override;
  FileSet& files() override;
  bool has_all_objects() override { return products().is_complete(); }
  bool look_closer_at(const LinkResult& link) override;
  std::span<const SideLink> side_links() override { return products().side_links(); }
  const MakeReplay* make() const override { return &make_; }
  Strings unknown() override;
  TreeBuild* tree() override { return this; }

  const std::string& top() const { return top_; }
  const TreeLayout& layout() const { return layout_; }
  /// The folder that TOPdir must lead to.
  std::string topdir() const { return top_ + std::string(layout_.topdir); }
  /// TOPdir as a make file can hold it. That is the top, or the way up to it if make or the shell would take
  /// the top apart.
  std::string writable_top() const { return can_be_topdir(top_) ? topdir() : "../../.."; }
  /// What TOPdir is at the top and in a leaf folder. The replay goes on as if it were right.
  const std::pair<std::string, std::string>& topdirs() const { return topdirs_; }
  /// Whether a value of TOPdir works.
  bool leads_to_top(const std::string& topdir) const;
  /// A path as it is seen from the folder that links xhpl, with its links resolved as far as they exist.
  std::string resolve(const std::string& path) const;
  /// The step that links xhpl; null if make never gets there.
  const MakeStep* program() const { return program_; }
  /// The files as they will be once make has run, without the cost of compiling any.
  Root& planned_root() { return files_.root(); }
  /// False for a private copy of the file, on which the tree's objects and links have no bearing.
  bool is_read_by_make() const;
  /// What TOPdir is in a leaf's own copy of the file.
  std::string topdir_in(const std::string& copy);

 private:
  std::string probe_source() const override;
  bool is_product(const Argument& argument) override;
  std::string settings_path() const;
  void read_settings();
  void replay_makefiles();
  void find_program_link();
  void list_tools();
  void list_compiles();
  Products& products();

  std::string top_;
  const TreeLayout& layout_;
  std::unique_ptr<Makefile> top_makefile_;
  std::pair<std::string, std::string> topdirs_;
  Strings corrections_;  ///< VAR=value for the replay.
  FileSet files_;
  MakeReplay make_;
  Strings unknown_;
  const MakeStep* program_ = nullptr;
  std::optional<Products> products_;
};

}  // namespace linkcheck
