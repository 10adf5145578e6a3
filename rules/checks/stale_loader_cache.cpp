#include "rules/checks/checks.h"
#include "rules/fixes/shared_fixes.h"

namespace rules {

const Rule kStaleLoaderCache{
    "stale-loader-cache", "ld.so.conf lists the library's folder, but ld.so.cache does not list the library.",
    "The loader reads only the cache. The linker reads ld.so.conf, so the link succeeds.",
    "Run ldconfig, as root; in a Dockerfile, after the last library is installed.",
    "Setting LD_LIBRARY_PATH as well."};

Finding stale_loader_cache(Replay& replay, const MissingLibrary& library) {
  Finding finding{.rule = &kStaleLoaderCache,
                  .message = sformat("{} is in {}, which ld.so.conf lists, but not in ld.so.cache",
                                     library.search.name, folder_of(library.usable)),
                  .advice = "run `ldconfig` as root",
                  .files = {library.search.name},
                  .copies = {library.usable}};
  // A sysroot is not ours to change, so there a run path has to do.
  if (!replay.sysroot().empty())
    finding.candidates = offer_run_path(replay, library.search.name, library.usable);
  return finding;
}

}  // namespace rules
