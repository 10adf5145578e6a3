// What the builds of a Make.<arch> have in common, for an HPL source tree and for the bundled solver.
#pragma once

#include "linkcheck/subject/build.h"

namespace linkcheck {

class MakeArchBuild : public Build {
 public:
  const Preprocessed* probe() override;

  Target target() override;
  /// From the file's own --sysroot flag, or else from the option.
  std::string sysroot() const override;
  const CudaToolkit* cuda() override;
  std::string start_folder() const override;
  std::string arch() const override { return arch_; }

  Makefile& makefile() { return *makefile_; }
  /// The link command, for other objects in place of HPL's own and another output.
  Strings link_words(const Strings& objects, const std::string& output);

 protected:
  MakeArchBuild(Machine& machine, Subject& subject);

  /// A source that includes mpi.h.
  virtual std::string probe_source() const { return "<mpi.h>"; }
  /// Whether a word of the link command names something that the build makes.
  virtual bool is_product(const Argument& argument) = 0;
  const Command& compile() const { return compiles_.front().command; }
  /// The file, read by a make that runs in `folder`.
  std::unique_ptr<Makefile> read_makefile(const std::string& folder, const Strings& overrides);
  /// What make and then the shell make of a recipe line.
  Words expand_words(Makefile& makefile, std::string_view recipe);
  Command expand_command(Makefile& makefile, std::string_view recipe);

  std::string arch_;
  std::unique_ptr<Makefile> makefile_;

 private:
  Words split_recipe(Makefile& makefile, std::string_view recipe, const Environment& environment);

  Target target_;
  std::shared_ptr<const Preprocessed> probe_;

  std::optional<std::vector<CudaToolkit>> toolkits_;
};

/// Whether a folder is the top of an HPL source tree.
bool is_hpl_tree(Root& root, const std::string& folder);
/// The top of the tree that a Make.<arch> builds; empty if it builds the bundled solver.
std::string find_tree(Machine& machine, Subject& subject);
/// "CUDA" for Make.CUDA.
std::string arch_name_of(const std::string& path);

}  // namespace linkcheck
