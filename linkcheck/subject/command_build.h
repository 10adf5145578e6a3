// A single link command, which the user typed or a build would run.
#pragma once

#include "linkcheck/subject/build.h"

namespace linkcheck {

class CommandBuild : public Build {
 public:
  CommandBuild(Machine& machine, Subject& subject);

  FileSet& files() override { return files_ ? *files_ : machine_.files(); }

 protected:
  CommandBuild(Machine& machine, Subject& subject, Command link);
  /// Has files() show what the earlier steps will have made.
  void plan_files(const Subject& planned);

 private:
  std::optional<FileSet> files_;
};

}  // namespace linkcheck
