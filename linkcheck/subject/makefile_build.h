// One link of an ordinary Makefile, with each word at the place where it was written.
#pragma once

#include "linkcheck/subject/command_build.h"
#include "linkcheck/subject/makefile_trace.h"

namespace linkcheck {

class MakefileBuild : public CommandBuild {
 public:
  MakefileBuild(Machine& machine, Subject& subject);

 private:
  MakefileBuild(Machine& machine, Subject& subject, std::shared_ptr<const MakefileTrace> trace);
  /// The subject's planned files, and those of the earlier steps that its edits have changed or added.
  Subject with_changed_steps() const;

  std::shared_ptr<const MakefileTrace> trace_;
  Makefile scope_;
};

}  // namespace linkcheck
