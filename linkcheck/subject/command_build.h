// A single link command, which the user typed or a Makefile would run.
#pragma once

#include "linkcheck/subject/build.h"

namespace linkcheck {

class CommandBuild : public Build {
 public:
  CommandBuild(Machine& machine, Subject& subject);

  FileSet& files() override { return files_ ? *files_ : machine_.files(); }

 private:
  std::optional<FileSet> files_;
};

}  // namespace linkcheck
