#include "rules/checks/checks.h"
#include "rules/fixes/input_fixes.h"

namespace rules {

const Rule kWrongMachine{
    "wrong-machine", "A file is built for another processor or byte order.",
    "A tree or prefix was copied from another cluster, or a cross build picked up the host's "
    "folders. The loader skips such a file silently and says `No such file or directory`.",
    "Name the folder for this processor, or rebuild the file.",
    "Reinstalling the library that \"does not exist\" from the same package."};

Finding foreign_input(Replay& replay, const InputProblem& problem, const std::string& path, Target found) {
  const Target wanted = replay.link()->target;
  return {.rule = rule_for_mismatch(found, wanted),
          .message = sformat("{} is {}, but the program is {}", path, describe(found), describe(wanted)),
          .advice = "install or build it for " + describe(wanted),
          .candidates = [&replay, problem, path] { return other_copies(replay, problem, path); }};
}

Finding only_foreign_copy(const MissingLibrary& library, Target wanted) {
  return {.rule = rule_for_mismatch(library.found.file->target, wanted),
          .message = sformat("the loader finds only {}, and {}; the program is {}", library.found.path,
                             library.found.reason, describe(wanted)),
          .advice = "install it for " + describe(wanted),
          .files = {library.found.path}};
}

Finding foreign_to_this_machine(const std::string& name, Target found) {
  return {
      .rule = &kWrongMachine,
      .stage = Stage::Load,
      .message = sformat("{} is {}, but this machine is {}", name, describe(found), describe(host_target())),
      .advice =
          "rebuild it; or, if it is meant for another machine, give that one's root with `--sysroot DIR`",
      .files = {name}};
}

Finding foreign_to_nodes(const File& file, Target node) {
  return {.rule = rule_for_mismatch(file.target, node),
          .stage = Stage::Load,
          .message = sformat("built for {}, but the nodes are {}", describe(file.target), describe(node)),
          .advice = "install the build for " + describe(node),
          .subject = describe(file.target)};
}

}  // namespace rules
