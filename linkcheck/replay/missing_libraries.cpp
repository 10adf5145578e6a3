#include "linkcheck/replay/missing_libraries.h"

#include "linkcheck/replay/loadable_copies.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Reason = MissingLibrary::Reason;

bool was_passed_over(Replay& replay, MissingLibrary& missing) {
  if (missing.search.skipped.empty()) return false;
  const RejectedFile& skipped = missing.search.skipped.front();
  const Target target = replay.load()->request.binary->target;
  // A distribution's lib32 is on every search path, and says nothing about this program.
  if (skipped.file->target && missing.usable.empty() && matches_any("/lib* /usr/lib*", skipped.path) &&
      skipped.file->target.bits != target.bits)
    return false;
  missing.found = skipped;
  for (const char* sibling : {"lib32", "lib", "lib64"}) {
    const std::string path =
        tidy_path(sformat("{}/../{}/{}", folder_of(skipped.path), sibling, missing.search.name));
    if (replay.loader().files().open(path).target == target) missing.usable = path;
  }
  return true;
}

bool is_configured(Root& root, const std::string& folder) {
  return std::ranges::any_of(configured_library_folders(root), [&](const std::string& listed) {
    return root.resolve(listed).path == root.resolve(folder).path;
  });
}

/// An installed library whose name differs only in its version. It has no file if there is none.
RejectedFile find_any_version(Replay& replay, const std::string& name) {
  const std::size_t suffix = name.find(".so.");
  if (suffix == std::string::npos) return {};
  Strings folders = replay.run_time_folders();
  append(folders, replay.load()->profile->system_folders);
  for (const std::string& folder : folders) {
    for (const std::string& other : replay.loader().files().root().list(folder)) {
      if (!other.starts_with(name.substr(0, suffix + 4))) continue;
      const File& file = replay.loader().files().open(join_path(folder, other));
      if (file.is_shared_library() && file.target == replay.load()->request.binary->target)
        return {.path = join_path(folder, other), .file = &file};
    }
  }
  return {};
}

Reason find_reason(Replay& replay, MissingLibrary& missing) {
  const LibrarySearch& search = missing.search;
  if (search.fatal) return Reason::EndsSearch;
  if (belongs_to_driver(search.name)) return Reason::ComesWithDriver;
  if (const Strings copies = loadable_copies(replay, search.name); !copies.empty())
    missing.usable = copies[0];
  if (was_passed_over(replay, missing)) return Reason::PassedOver;
  if (!missing.usable.empty() && !search.name.contains('/'))
    return !replay.load()->profile->is_musl &&
                   is_configured(replay.loader().files().root(), folder_of(missing.usable))
               ? Reason::NotInCache
               : Reason::OffThePath;
  missing.found = find_any_version(replay, search.name);
  if (missing.found.file == nullptr) return Reason::NotInstalled;
  return soname_of(missing.found) == search.name ? Reason::LacksLink : Reason::OtherVersion;
}

}  // namespace

std::string soname_of(const RejectedFile& library) {
  const std::string& soname = library.file->binary->dynamic.soname;
  return soname.empty() ? base_name(library.path) : soname;
}

MissingLibrary why_missing(Replay& replay, const LibrarySearch& search) {
  MissingLibrary missing{.search = search,
                         .user = base_name(replay.load()->objects[search.requester].path),
                         .span = search.requester == 0 ? replay.origin_of_library(search.name)
                                                       : replay.origin_of(search.requester)};
  missing.reason = find_reason(replay, missing);
  return missing;
}

}  // namespace linkcheck
