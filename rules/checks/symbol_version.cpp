#include <map>
#include "linkcheck/replay/loadable_copies.h"
#include "rules/checks/checks.h"
#include "rules/fixes/shared_fixes.h"

namespace rules {

const Rule kSymbolVersion{
    "symbol-version",
    "A library is older than its user needs: a GLIBC, GLIBCXX or other symbol version is missing.",
    "The program was built with a newer compiler or on a newer system than the one whose library "
    "gets loaded.",
    "Give it a run path to the compiler's own runtime. For glibc itself, build on the oldest system "
    "that must run it.",
    "Replacing the system's libstdc++ or libc."};

void check_symbol_versions(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const LoadResult& load = *replay.load();
  constexpr std::size_t kNamed = 3;
  std::map<std::size_t, std::vector<MissingVersion>> by_library;
  for (const MissingVersion& missing : load.missing_versions) by_library[missing.library].push_back(missing);
  for (const auto& [index, missing] : by_library) {
    const LoadedObject& library = load.objects[index];
    if (is_misnamed(library)) continue;
    Strings versions;
    for (const MissingVersion& one : missing) add_once(versions, one.version);
    const Span span = replay.origin_of(missing[0].user == 0 ? index : missing[0].user);
    Finding finding{
        .rule = &kSymbolVersion,
        .stage = Stage::Load,
        .message =
            sformat("{} needs {}, which {} is too old to have", base_name(load.objects[missing[0].user].path),
                    some_of(versions, kNamed), library.path),
        .span = span,
        .advice = "build on a system no newer than this one, or install a newer library beside the old",
        .symbols = versions,
        .symbols_in_message = kNamed,
        .files = {library.path},
        .subject = library.name,
        .blame = span};
    // The C library works only with its own loader.
    const Strings copies =
        versions[0].starts_with("GLIBC_") ? Strings() : loadable_copies(replay, library.name);
    const std::string* newer = find_first(copies, [&](const std::string& path) {
      const Strings& offered = replay.loader().files().open(path).binary->dynamic.versions;
      return std::all_of(versions.begin(), versions.end(),
                         [&](const std::string& version) { return contains(offered, version); });
    });
    if (newer != nullptr) offer_better_copy(replay, library, *newer, finding);
    findings.push_back(std::move(finding));
  }
}

}  // namespace rules
