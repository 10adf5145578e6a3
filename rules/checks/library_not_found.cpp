#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/input_fixes.h"

namespace rules {

const Rule kLibraryNotFound{
    "library-not-found", "A `-l` matches no file in any folder that the linker searches.",
    "The `-L` is missing or stale, or only the run-time package is installed, which has libX.so.N "
    "but not libX.so. LD_LIBRARY_PATH plays no part in this search.",
    "Add the `-L`, or install the development package. For libcuda on a machine with no driver, add "
    "the toolkit's stubs folder, at link time only.",
    "Installing a GPU driver in a build image, or putting the stubs folder on a run path."};

namespace {

void note_run_time_copy(Replay& replay, const std::string& name, Finding& finding) {
  for (const std::string& folder : replay.providers().folders()) {
    const Strings files = replay.files().root().list(folder);
    const std::string* copy =
        find_first(files, [&](const std::string& file) { return file.starts_with("lib" + name + ".so."); });
    if (copy == nullptr || replay.files().root().exists(sformat("{}/lib{}.so", folder, name))) continue;
    finding.notes.push_back(sformat("{} is installed, but not lib{}.so, which its development package has",
                                    join_path(folder, *copy), name));
    return;
  }
}

}  // namespace

Finding library_not_found(Replay& replay, const InputProblem& problem) {
  Finding finding{.rule = &kLibraryNotFound,
                  .message = sformat("`{}` matches no file in the folders that the linker searches",
                                     problem.item.spelling()),
                  .advice = how_to_get(replay, problem),
                  .candidates = [&replay, problem] { return fixes_for_missing_library(replay, problem); }};
  if (const Argument* dead = dead_folder_for(replay, problem.item.span))
    finding.notes.push_back(sformat("the folder of `{}` does not exist", dead->text));
  note_run_time_copy(replay, problem.item.name, finding);
  return finding;
}

Finding library_not_found_by(Replay& replay, const SideLink& link, const InputProblem& problem) {
  const std::string word = problem.item.spelling();
  const std::string& makefile = link.step->makefile;
  Fixes fixes;
  for (const InstalledLibrary& copy : replay.providers().named(problem.item.name)) {
    const std::string flag = replay.editor().spell({"-L" + folder_of(copy.path)});
    fixes.push_back({.summary = sformat("add `{}` there", flag),
                     .source_edits = replace_in(replay, makefile, " -shared", " -shared " + flag)});
  }
  return {.rule = &kLibraryNotFound,
          .message =
              sformat("`{}` in {} matches no file in the folders that the linker searches", word, makefile),
          .advice = how_to_get(replay, problem),
          .files = {word, makefile},
          .subject = sformat("{} {}", base_name(link.step->output), word),
          .candidates = offer(fixes)};
}

}  // namespace rules
