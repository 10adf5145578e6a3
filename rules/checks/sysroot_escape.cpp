#include "rules/checks/checks.h"

namespace rules {

const Rule kSysrootEscape{
    "sysroot-escape", "In a cross build, an absolute link or a host path leads out of the sysroot.",
    "A root file system's absolute links are meant for that system. Followed here, they reach this "
    "machine's files or nothing.",
    "Stay inside: name the file that the link means, by its path in the sysroot, and leave the C library "
    "to the cross compiler.",
    "Rewriting the links in a shared sysroot, or installing the target's packages through multiarch."};

namespace {

Fixes stay_in_sysroot(Replay& replay, const InputProblem& problem, const std::string& path) {
  const Editor& editor = replay.editor();
  const std::string sysroot = replay.sysroot();
  const std::string inside = tidy_path(join_path(replay.link()->folder, path)).substr(sysroot.size());
  const std::string meant = sysroot + replay.machine().system_at(sysroot).root->resolve(inside).path;
  Fixes fixes{{.summary = "write " + meant,
               .edits = {editor.replace(problem.item.span, {meant})},
               .brings_libraries = true}};
  // The driver searches these folders anyway, but after its own C library.
  for (const Argument* folder : replay.arguments("-L*")) {
    if (!replay.machine().root().exists(folder->text.substr(2) + "/libc.so")) continue;
    fixes.push_back({.summary = sformat("remove `{}`, which puts the sysroot's libc.so first", folder->text),
                     .edits = {editor.remove(folder->span)}});
  }
  return fixes;
}

}  // namespace

bool escapes_sysroot(Replay& replay, const std::string& path) {
  const std::string sysroot = replay.sysroot();
  const std::string full = tidy_path(join_path(replay.link()->folder, path));
  if (sysroot.empty() || !is_inside(full, sysroot)) return false;
  return !is_inside(replay.machine().root().resolve(full).path, sysroot) &&
         replay.machine().system_at(sysroot).root->exists(full.substr(sysroot.size()));
}

Finding link_out_of_sysroot(Replay& replay, const InputProblem& problem, const std::string& path) {
  return {.rule = &kSysrootEscape,
          .message = sformat("{} is an absolute link, which leads out of the sysroot", path),
          .advice = "name libraries by their paths in the sysroot, with no -L into it",
          .candidates = offer(stay_in_sysroot(replay, problem, path))};
}

void blame_host_path(Finding& foreign_input) {
  foreign_input.rule = &kSysrootEscape;
  foreign_input.label = "a path of this machine, outside the sysroot";
}

}  // namespace rules
