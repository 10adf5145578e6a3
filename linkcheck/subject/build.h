// How a subject's program gets made. This is the one interface through which rules see a link command, a
// Make.<arch> or any other subject: it gives the tools, the compile and link commands, and an editor.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "linkcheck/link/link_result.h"
#include "linkcheck/machine/cuda_toolkit.h"
#include "linkcheck/make/make_replay.h"
#include "linkcheck/subject/editor.h"
#include "linkcheck/subject/subject.h"
#include "linkcheck/subject/unquoted_paths.h"

namespace linkcheck {

class TreeBuild;

/// A program that the build starts.
struct BuildTool {
  enum class Job { Compile, Link, Other };

  std::string variable;  ///< What a message calls it, such as "CC".
  Command command;
  Job job = Job::Other;
  /// The subject may come from another machine, so it is no fault if this one lacks the tool.
  bool may_be_elsewhere = false;
};

/// A compiler with its flags, for any number of sources.
struct CompileCommand {
  Command command;
  /// The user's variable that holds its flags; empty if they are fixed in `makefile`.
  std::string flags_variable;
  std::string makefile;
  Strings sources;
};

struct FailedCompile {
  const CompileCommand* compile = nullptr;
  std::string source;
  std::string missing_header;  ///< Empty if it fails for another reason.
  Outcome outcome;
};

/// A link that comes before the program's, such as that of a GPU shim.
struct SideLink {
  const MakeStep* step = nullptr;
  LinkResult result;
};

/// This base class suits a subject that has been built already, and so has no steps.
class Build {
 public:
  /// The subject must outlive the result. Throws Error if it cannot be evaluated.
  static std::unique_ptr<Build> of(Machine& machine, Subject& subject);

  Build(Machine& machine, Subject& subject)
      : machine_(machine), subject_(subject), editor_(std::make_unique<Editor>(subject.sources)) {}
  virtual ~Build() = default;

  /// For example "the HPL tree in /src/hpl-2.3". It is empty if the subject speaks for itself.
  virtual std::string description() const { return {}; }
  /// What a message calls the code that compiles() make, such as "HPL". It is empty if there is none.
  virtual std::string own_code() const { return {}; }
  const Editor& editor() const { return *editor_; }

  /// The C compiler comes first.
  const std::vector<BuildTool>& tools() const { return tools_; }
  /// The distinct commands that compile the program's own sources for the host, with the main one first.
  const std::vector<CompileCommand>& compiles() const { return compiles_; }
  /// The command that compiles the program's GPU code, if the build has one of its own.
  virtual std::optional<Command> gpu_compile() { return std::nullopt; }
  /// Whether each rank is known to compute in several threads of the host's BLAS.
  virtual bool wants_blas_threads() const { return false; }
  /// Null if nothing is linked.
  const Command* link() const { return link_ ? &*link_ : nullptr; }
  /// The commands are given as they were meant, with these paths quoted.
  const std::vector<UnquotedPath>& unquoted_paths() const { return unquoted_paths_; }

  /// What the main compile command makes of a source that includes mpi.h; null if nothing is compiled.
  virtual const Preprocessed* probe() { return nullptr; }
  virtual std::vector<FailedCompile> failed_compiles() { return {}; }
  /// The files that the link will find, which are this machine's and those that earlier steps will make.
  virtual FileSet& files() { return machine_.files(); }

  /// Whether files() has an object for every source.
  virtual bool has_all_objects() { return true; }
  /// Makes sure of the objects that a failed link would blame. Returns whether files() has changed.
  virtual bool look_closer_at(const LinkResult& /*link*/) { return false; }
  virtual std::span<const SideLink> side_links() { return {}; }
  /// Every step that make takes, and where it fails; null if make is not used.
  virtual const MakeReplay* make() const { return nullptr; }
  /// Why the steps are not fully known.
  virtual Strings unknown() { return {}; }

  /// The processor and root that the sources are compiled for. They are not set if only the link can tell.
  virtual Target target() { return {}; }
  virtual std::string sysroot() const { return {}; }
  /// The toolkit that the subject points at, or else the best that is installed; null if there is none.
  virtual const CudaToolkit* cuda() { return nullptr; }
  /// The folder that the user will start the program from.
  virtual std::string start_folder() const { return subject_.folder; }
  /// The NAME of `make arch=NAME`; empty if the subject has none.
  virtual std::string arch() const { return {}; }
  /// The HPL source tree that is built in; null if there is none.
  virtual TreeBuild* tree() { return nullptr; }

 protected:
  Machine& machine_;
  Subject& subject_;
  std::unique_ptr<Editor> editor_;
  std::vector<BuildTool> tools_;
  std::vector<CompileCommand> compiles_;
  std::optional<Command> link_;
  std::vector<UnquotedPath> unquoted_paths_;
};

}  // namespace linkcheck
