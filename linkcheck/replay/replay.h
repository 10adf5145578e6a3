// One state of a subject, and the facts that follow from it. Each stage is worked out when first asked for,
// so a fault in the make file costs no compiler run.
#pragma once

#include <memory>
#include <optional>

#include "linkcheck/driver/dry_run.h"
#include "linkcheck/link/replay.h"
#include "linkcheck/machine/providers.h"
#include "linkcheck/subject/build.h"

namespace linkcheck {

class Replay {
 public:
  Replay(Machine& machine, Subject subject);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  Machine& machine() const { return machine_; }
  const Options& options() const { return machine_.options; }
  const Subject& subject() const { return subject_; }

  Build& build() const { return *build_; }
  const Editor& editor() const { return build_->editor(); }

  /// Each is null if the subject does not have that stage.
  const Command* command() const { return build_->link(); }
  const DryRun* driver();
  const LinkResult* link();
  const LoadResult* load();

  /// This machine's files, and stand-ins for those that the build will make.
  FileSet& files() { return build_->files(); }
  /// The compiler of the program's own code, with any MPI wrapper resolved.
  const Unwrapped& compiler();
  /// The link again, with another line.
  LinkResult relink(LinkerLine line);
  /// The loader that load() used, and so the files that the program sees.
  Loader& loader();
  /// Where those files are on this machine; empty if they are this machine's.
  std::string sysroot();
  /// The libraries that could be linked.
  const Providers& providers();
  /// The folders, as the program sees them, in which a library that it cannot find might be.
  const Strings& run_time_folders();

  /// The user's word that brought a loaded object in; none if there is no link.
  Span origin_of(std::size_t loaded_object);
  Span origin_of_library(const std::string& needed_name);
  /// The arguments of the link command and of the compile commands. Each word comes once.
  std::vector<const Argument*> arguments(std::string_view patterns) const;

  /// Why the facts are incomplete.
  Strings unknown();

 private:
  Machine& machine_;
  Subject subject_;
  std::unique_ptr<Build> build_;
  std::optional<DryRun> driver_;
  std::optional<LinkRequest> request_;
  std::optional<LinkResult> link_;
  std::optional<Loader> own_loader_;
  std::optional<LoadResult> load_;
  std::optional<Providers> providers_;
  std::optional<Strings> run_time_folders_;
};

}  // namespace linkcheck
