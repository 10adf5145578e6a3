// The objects, archives and libraries that a make's steps will produce, as the program's link will see them.
#pragma once

#include <set>
#include <vector>

#include "linkcheck/driver/unity_build.h"
#include "linkcheck/subject/build.h"

namespace linkcheck {

class Products {
 public:
  /// Plans the outputs of the steps in `files`. Those of an earlier build are used as they
  /// are if they are all current and `may_reuse` is set.
  Products(Machine& machine, const Subject& subject, FileSet& files, std::span<const MakeStep> steps,
           bool may_reuse);

  /// Compiles by itself each source that names one of the symbols. Returns whether there was any.
  bool separate_users_of(const Strings& symbols);

  /// Each is the path of a source, with the compiler's answer.
  const std::vector<std::pair<std::string, Outcome>>& failures() const { return failures_; }
  bool is_complete() const { return failures_.empty() && unknown_.empty(); }
  const Strings& unknown() const { return unknown_; }
  const std::vector<SideLink>& side_links() const { return side_links_; }

 private:
  struct Object {
    std::string path;
    std::string source;  ///< The user's file, although an edited copy may be compiled.
  };

  bool are_current() const;
  void reuse();
  void add_source(const MakeStep& step, const std::string& name);
  Command movable(const Command& command);
  std::string headers_planned_in(const std::string& folder);
  std::string destination_of(const std::string& object) const;
  void compile();
  void archive_and_link();

  Machine& machine_;
  const Subject& subject_;
  FileSet& files_;
  std::span<const MakeStep> steps_;
  std::vector<UnitySource> sources_;
  std::vector<Object> objects_;  ///< One for each of sources_.
  std::vector<std::pair<std::string, Outcome>> failures_;
  Strings unknown_;
  std::vector<SideLink> side_links_;
};

/// The archive after an ar command has added its objects to `before`, which may be null.
std::shared_ptr<const Archive> archive_after(
    const Command& ar, const Archive* before,
    const std::function<std::shared_ptr<const Binary>(const std::string&)>& object_at);
/// The path of a file with the subject's source edits, which is a copy if there are any.
std::string edited_copy_of(Machine& machine, const Subject& subject, const std::string& path);

}  // namespace linkcheck
