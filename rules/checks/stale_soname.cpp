#include "rules/checks/checks.h"

namespace rules {

const Rule kStaleSoname{
    "stale-soname", "The program needs libX.so.N, and only another version is installed.",
    "It was built against another release. The number changes exactly when the old programs would "
    "not work with the new library.",
    "Relink against the installed version, or install the old runtime beside it.",
    "A symbolic link from the old name to the new library. It often starts, and then crashes or "
    "computes wrongly."};

Finding stale_soname(const MissingLibrary& library) {
  const std::string& name = library.search.name;
  return {.rule = &kStaleSoname,
          .message =
              sformat("{} needs {}, but only {} is installed", library.user, name, soname_of(library.found)),
          .advice = sformat(
              "relink {} against {}, or install the runtime that has {}; never symlink one to the other",
              library.user, library.found.path, name),
          .files = {name, library.found.path}};
}

}  // namespace rules
