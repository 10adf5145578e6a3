#include "linkcheck/subject/build.h"

#include "linkcheck/subject/bundled_build.h"
#include "linkcheck/subject/command_build.h"
#include "linkcheck/subject/makefile_build.h"
#include "linkcheck/subject/tree_build.h"

namespace linkcheck {

std::unique_ptr<Build> Build::of(Machine& machine, Subject& subject) {
  if (subject.kind == Subject::Kind::Program) return std::make_unique<Build>(machine, subject);
  if (subject.kind == Subject::Kind::LinkCommand) return std::make_unique<CommandBuild>(machine, subject);
  if (subject.kind == Subject::Kind::Makefile) return std::make_unique<MakefileBuild>(machine, subject);
  const std::string tree = find_tree(machine, subject);
  if (tree.empty()) return std::make_unique<BundledBuild>(machine, subject);
  return std::make_unique<TreeBuild>(machine, subject, tree);
}

}  // namespace linkcheck
