#include "linkcheck/shell/shell.h"
#include "rules/checks/checks.h"
#include "rules/fixes/shared_fixes.h"

namespace rules {

const Rule kNotOnLoaderPath{
    "not-on-loader-path", "The library exists, but not where the loader looks.",
    "`-L` serves only the linker. LD_LIBRARY_PATH hides the fault in one shell, and often does not "
    "reach the other nodes.",
    "Link with a run path: `-Wl,-rpath,DIR`. In an image, list the folder in /etc/ld.so.conf.d and "
    "run ldconfig.",
    "Copying the library into /usr/lib."};

Finding not_on_loader_path(Replay& replay, const MissingLibrary& library) {
  const std::string& name = library.search.name;
  Finding finding{
      .rule = &kNotOnLoaderPath,
      .message = sformat("{} is in {}, where the loader will not look", name, folder_of(library.usable)),
      .advice = run_path_advice(folder_of(library.usable)),
      .files = {name},
      .copies = {library.usable},
      .candidates = offer_run_path(replay, name, library.usable)};
  if (replay.load()->profile->is_musl) {
    finding.notes.emplace_back(
        "musl's loader has no cache, and reads /etc/ld-musl-ARCH.path in place of ld.so.conf");
  } else if (library.search.requester != 0)
    finding.notes.push_back(
        sformat("{} needs it, and a program's RUNPATH does not serve its libraries", library.user));
  if (!replay.options().run_paths && replay.link() != nullptr) finding.severity = Severity::Warning;
  return finding;
}

Finding no_link_to_soname(const MissingLibrary& library) {
  const std::string& path = library.found.path;
  return {.rule = &kNotOnLoaderPath,
          .message = sformat("{} is installed, but no link named {} leads to it", path, library.search.name),
          .advice = sformat("run `ldconfig -n {}`, which makes that link", shell_quote(folder_of(path))),
          .files = {library.search.name},
          .copies = {path}};
}

void check_library_path(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const LoadResult& load = *replay.load();
  if (find_first(load.objects, [](const LoadedObject& object) {
        return object.found_by == FoundBy::LibraryPath;
      }) == nullptr) {
    return;
  }
  LoadRequest bare = load.request;
  bare.environment.unset("LD_LIBRARY_PATH");
  Strings names;
  for (const LibrarySearch& search : replay.loader().load(bare).missing) {
    if (load.named(search.name) != nullptr && !belongs_to_driver(search.name)) add_once(names, search.name);
  }
  if (names.empty()) return;
  findings.push_back({.rule = &kNotOnLoaderPath,
                      .cause = Cause::OnlyOnLibraryPath,
                      .severity = Severity::Note,
                      .stage = Stage::Load,
                      .message = sformat("{} {} found only through LD_LIBRARY_PATH", some_of(names),
                                         names.size() == 1 ? "is" : "are"),
                      .span = replay.origin_of_library(names[0]),
                      .advice = "set it on every node, or link with a run path",
                      .files = names,
                      .subject = "LD_LIBRARY_PATH"});
}

}  // namespace rules
