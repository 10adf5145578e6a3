// Files that the linker finds and cannot use. The loader's side of these rules is in missing_at_load.cpp.
#include "linkcheck/shell/shell.h"
#include "rules/checks/check.h"
#include "rules/checks/shared_fixes.h"
#include "rules/stack/choice.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"wrong-elf-class", "A 32-bit file meets a 64-bit program, or the reverse.",
             "Older CUDA toolkits and many distributions keep 32-bit libraries in `lib` and 64-bit ones in "
             "`lib64`. The wrong one is skipped, and reported only if nothing better is found.",
             "Name the folder that holds the right class.",
             "Adding -m32, or copying libraries from one folder into the other."},
    RuleText{"wrong-machine", "A file is built for another processor or byte order.",
             "A tree or prefix was copied from another cluster, or a cross build picked up the host's "
             "folders. The loader skips such a file silently and says `No such file or directory`.",
             "Name the folder for this processor, or rebuild the file.",
             "Reinstalling the library that \"does not exist\" from the same package."},
    RuleText{
        "damaged-file",
        "A file is truncated, empty, not ELF, a link that leads nowhere, or an archive without an index.",
        "Interrupted copies, full disks, Git LFS pointers, and archives that lost their symbolic links all "
        "leave such files.",
        "Reinstall or rebuild it; for an archive without an index, run ranlib.",
        "Adding another folder behind it: a damaged file ends the loader's search."},
    RuleText{
        "sysroot-escape", "In a cross build, an absolute link or a host path leads out of the sysroot.",
        "A root file system's absolute links are meant for that system. Followed here, they reach this "
        "machine's files or nothing.",
        "Stay inside: name the file that the link means, by its path in the sysroot, and leave the C library "
        "to the cross compiler.",
        "Rewriting the links in a shared sysroot, or installing the target's packages through multiarch."}};

Fixes other_copies(Replay& replay, const InputProblem& problem, const std::string& bad_path) {
  const bool library = problem.item.kind == LinkItem::Kind::Library;
  const Argument* folder_word = find_first(replay.command()->arguments, [&](const Argument& argument) {
    return argument.span && argument.text.starts_with("-L") &&
           tidy_path(argument.text.substr(2)) == tidy_path(folder_of(bad_path));
  });
  const std::string name = library ? problem.item.name : ":" + base_name(problem.item.name);
  // lib and lib64 stand side by side.
  const std::string above = folder_of(folder_of(tidy_path(join_path(replay.link()->folder, bad_path))));
  Strings folders;
  for (const char* sibling : {"lib64", "lib", "lib32", "intel64", "ia32"})
    folders.push_back(join_path(above, sibling));
  append(folders, replay.providers().folders());
  Fixes fixes;
  for (const InstalledLibrary& copy : Providers(replay.files(), folders, replay.link()->target).named(name)) {
    fixes.push_back(library ? search_folder_fix(replay, problem.item, folder_of(copy.path), folder_word)
                            : Fix{.summary = "write " + copy.path,
                                  .edits = {Editor(replay).replace(problem.item.span, {copy.path})},
                                  .brings_libraries = true});
    const Span replaced = !library ? problem.item.span : folder_word != nullptr ? folder_word->span : Span();
    // Beside the wrong folder it is the same install, whatever names it.
    if (!is_inside(copy.path, above))
      fixes.back().needs_option = option_needed(replay, family_of_file(*copy.file, copy.path), replaced);
  }
  return fixes;
}

/// Whether the path is in the sysroot, and an absolute link on the way leads out of it.
bool escapes_sysroot(Replay& replay, const std::string& path) {
  const std::string sysroot = replay.sysroot();
  const std::string full = tidy_path(join_path(replay.link()->folder, path));
  if (sysroot.empty() || !is_inside(full, sysroot)) return false;
  return !is_inside(replay.machine().root().resolve(full).path, sysroot) &&
         replay.machine().system_at(sysroot).root->exists(full.substr(sysroot.size()));
}

Fixes stay_in_sysroot(Replay& replay, const InputProblem& problem, const std::string& path) {
  const Editor editor(replay);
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

void report(Replay& replay, const InputProblem& problem, Findings& findings) {
  const LinkResult& link = *replay.link();
  const SkippedFile* skipped =
      problem.kind == InputProblem::Kind::LibraryNotFound ? &problem.skipped.front() : nullptr;
  const std::string path = skipped != nullptr ? skipped->path : problem.path;
  const Target target = skipped != nullptr ? skipped->file->content_target() : problem.target;
  Finding finding{.rule = "damaged-file",
                  .message = sformat("{} cannot be linked: {}", path,
                                     skipped != nullptr ? skipped->file->problem : problem.detail),
                  .span = problem.item.span,
                  .advice = "reinstall or rebuild it",
                  .files = {path},
                  .subject = problem.item.spelling(),
                  .blame = problem.item.span};
  if (problem.detail == "the archive has no index")
    finding.advice = sformat("run `ranlib {}`", shell_quote(path));
  if (escapes_sysroot(replay, path)) {
    finding.rule = "sysroot-escape";
    finding.message = sformat("{} is an absolute link, which leads out of the sysroot", path);
    finding.advice = "name libraries by their paths in the sysroot, with no -L into it";
    finding.candidates = offer(stay_in_sysroot(replay, problem, path));
  } else if (target) {
    finding.rule = mismatch_rule(target, link.target);
    finding.message =
        sformat("{} is {}, but the program is {}", path, describe(target), describe(link.target));
    finding.advice = sformat("install or build it for {}", describe(link.target));
    finding.candidates = [&replay, problem, path] { return other_copies(replay, problem, path); };
    if (!link.line.sysroot.empty() && target == host_target() && path.starts_with('/') &&
        !is_inside(path, replay.sysroot())) {
      finding.rule = "sysroot-escape";
      finding.label = "a path of this machine, outside the sysroot";
    }
  } else if (problem.kind == InputProblem::Kind::SharedInStaticLink) {
    finding.rule = "flag-unsupported";
    finding.message = sformat("{} is a shared library, and the link is static", path);
    finding.advice = "name its static library, or remove -static";
  } else if (problem.kind == InputProblem::Kind::ForeignLto) {
    finding.message = sformat("{} holds LTO bytecode, which {} cannot read here", path, link.linker.name);
    finding.advice = "link with the compiler that built it and -flto, or rebuild it without -flto";
  }
  findings.push_back(std::move(finding));
}

void check(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  for (const InputProblem& problem : replay.link()->problems) {
    if (!is_absent(problem)) report(replay, problem, findings);
  }
}

}  // namespace

extern const RuleFamily kUnusableInput{check, kTexts};

}  // namespace rules
