// The steps from --arch=NAME to an installed xhpl, which `build` and `run` share. They are, in order: the
// constructor, guard_stack(), compile(), a smoke run of candidate(), and install().
#pragma once

#include <list>

#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/support/path.h"
#include "rules/examine/mend.h"
#include "tool/arguments/make_arch_file.h"
#include "tool/builder/build_record.h"
#include "tool/builder/builders.h"
#include "tool/files/user_files.h"
#include "tool/report/result.h"

namespace tool {

class BenchmarkBuild {
 public:
  /// Writes the Make.<arch> if there is none, checks it, and mends a copy of it in memory.
  explicit BenchmarkBuild(const Arguments& given);

  /// Whether the command may go on. If it may not, `result` says why.
  bool is_sound() const { return result.failure.empty(); }
  /// Fails if the environment would give another stack than the last build had, and the user asked for none.
  void guard_stack();
  /// Compiles and links, unless the installed program is up to date. Throws StepFailed.
  void compile();
  bool has_new_program() const { return !staged_.empty(); }
  /// The program that a smoke run should try: the new one if there is one, and otherwise the installed one.
  std::string candidate();
  /// Installs the new program, if there is one, and reports what is now installed.
  void install();
  /// Adds a failed step, and the causes that its log shows, to `result`.
  void explain_failure(const StepFailed& failure);

  Replay& replay() const { return *mended_.replay; }
  /// The folder is created and locked on first use.
  BuildFolder& folder();
  std::string program() { return join_path(folder().bin_folder(), layout().program); }
  const TreeLayout& layout() const { return layout_; }
  /// Whether the program is meant to compute on a GPU.
  bool uses_gpu() const;
  /// Null unless the tree is a GPU fork that we know.
  const GpuFork* gpu_fork() const;
  bool is_bundled_solver() const { return replay().build().tree() == nullptr; }

  const Arguments& arguments;
  Machine machine;
  Result result;

 private:
  void write_first_file(const std::string& file);
  void mend_copy(const Subject& subject);
  bool mend_more_exactly();
  void build_afresh();
  bool is_up_to_date(const std::string& fingerprint);
  void stage_products();
  void replace_installed_files();
  /// The path as the output gives it: relative, if it lies below the user's folder.
  std::string shown(const std::string& path) const;

  const TreeLayout& layout_;
  Mended mended_;
  std::optional<BuildFolder> folder_;
  BuildRecord last_record_;
  BuildRecord next_record_;
  BuiltFiles products_;
  std::list<StagedFile> staged_;  ///< xhpl comes last, after any library that it needs.
};

}  // namespace tool
