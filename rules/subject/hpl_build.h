// A Make.<arch> as the commands that it will lead to, for an HPL source tree or for the bundled solver.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "linkcheck/driver/preprocess.h"
#include "linkcheck/make/makefile.h"
#include "rules/stack/cuda_toolkit.h"
#include "rules/subject/subject.h"
#include "rules/subject/unquoted_paths.h"

namespace rules {

class TreeBuild;
class BundledBuild;

/// A program that the build starts, and the variable that names it.
struct BuildTool {
  std::string variable;
  Command command;
};

class HplBuild {
 public:
  /// Evaluates the file as make would. The subject must outlive the result.
  static std::unique_ptr<HplBuild> evaluate(Machine& machine, Subject& subject);
  virtual ~HplBuild() = default;

  virtual TreeBuild* tree() { return nullptr; }
  virtual BundledBuild* bundled() { return nullptr; }
  /// "the HPL tree in /src/hpl-2.3".
  virtual std::string description() const = 0;
  /// Adds stand-ins for all that the build will make before it links.
  virtual void plan_products(FileSet& files) = 0;
  /// Each source file whose preprocessed form the rules should see, probe() first.
  virtual std::vector<const Preprocessed*> preprocessed() { return {&probe()}; }

  /// The file's suffix, which `make arch=` takes.
  const std::string& name() const { return name_; }
  Makefile& makefile() { return *makefile_; }
  const Command& compile() const { return compile_; }
  const Command& link() const { return link_; }
  const std::vector<BuildTool>& tools() const { return tools_; }
  /// The commands are given as they were meant, with these quoted.
  const std::vector<UnquotedPath>& unquoted_paths() const { return unquoted_paths_; }

  /// The link command, for other objects in place of HPL's own and another output.
  Strings link_words(const Strings& objects, const std::string& output) const;

  /// A source file that includes mpi.h, under the file's flags.
  const Preprocessed& probe();
  Target target();
  /// From the file's own --sysroot flag, else from the option.
  std::string sysroot() const;
  /// The toolkit that the file points at, else the best that is installed; null if there is none.
  const CudaToolkit* cuda();

 protected:
  HplBuild(Machine& machine, Subject& subject);

  virtual std::shared_ptr<const Preprocessed> read_probe() {
    return machine_.preprocess({{compile_, "<mpi.h>"}})[0];
  }
  /// The file, read by a make that runs in `folder`.
  std::unique_ptr<Makefile> read_makefile(const std::string& folder, const Strings& overrides);
  /// What make and then the shell make of a recipe line.
  Words expand_words(Makefile& makefile, std::string_view recipe);
  Command expand_command(Makefile& makefile, std::string_view recipe);
  /// An object of the benchmark itself, as against one that the user added.
  static bool is_own_object(const Argument& argument) {
    return argument.kind == Argument::Kind::Input && !argument.span && argument.text.ends_with(".o");
  }
  /// The BLAS and MPI symbols for an object that calls these.
  Strings symbols_for(const Strings& blas_routines, Strings mpi_functions);

  Machine& machine_;
  Subject& subject_;
  std::string name_;
  std::unique_ptr<Makefile> makefile_;
  Command compile_;
  Command link_;
  std::vector<BuildTool> tools_;

 private:
  Words split_recipe(Makefile& makefile, std::string_view recipe, const Environment& environment);

  std::vector<UnquotedPath> unquoted_paths_;
  Target target_;
  std::shared_ptr<const Preprocessed> probe_;
  std::optional<std::vector<CudaToolkit>> toolkits_;
};

/// Whether a folder is the top of an HPL source tree.
bool is_hpl_tree(Root& root, const std::string& folder);
/// "CUDA" for Make.CUDA.
std::string arch_name_of(const std::string& path);

}  // namespace rules
