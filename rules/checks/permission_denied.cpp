#include <sys/stat.h>
#include "linkcheck/image/selection.h"
#include "linkcheck/shell/shell.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kPermissionDenied{
    "permission-denied",
    "A program has no execute permission, or an image's program needs a file that only its owner can "
    "read.",
    "Zip archives, web downloads and CI artifacts drop the execute bit. An install under a strict umask "
    "leaves libraries for root alone, while jobs in Apptainer or enroot run as the user.",
    "Run `chmod +x` on the program, or `chmod -R a+rX` on the install.", "Running the jobs as root."};

namespace {

/// The file itself, or the folder above it, that shuts out all but its owner and group; empty if none does.
std::string closed_to_others(Root& root, const std::string& real_path, unsigned needed) {
  for (std::string path = real_path; path != "/"; path = folder_of(path), needed = S_IXOTH) {
    if ((root.resolve(path).entry.mode & needed) == 0) return path;
  }
  return {};
}

}  // namespace

void check_execute_permission(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const LoadResult& load = *replay.load();
  const std::string& path = load.request.path;
  const Resolved file = replay.loader().files().root().resolve(path);
  if (replay.link() != nullptr || !file || file.entry.is_executable() ||
      !is_program(*load.request.binary, path))
    return;
  findings.push_back({.rule = &kPermissionDenied,
                      .cause = Cause::NotExecutable,
                      .stage = Stage::Load,
                      .message = sformat("{} has no execute permission", path),
                      .advice = sformat("run `chmod +x {}`", shell_quote(path)),
                      .files = {path},
                      .subject = "execute"});
}

/// Jobs in an image run as ordinary users. A program that is itself closed to them is root's own business.
Findings check_access_for_others(Root& root, const LoadResult& process) {
  Findings findings;
  if (!closed_to_others(root, process.objects[0].file->real_path, S_IXOTH).empty()) return findings;
  for (const LoadedObject& library : std::span(process.objects).subspan(1)) {
    const std::string closed = closed_to_others(root, library.file->real_path, S_IROTH);
    if (closed.empty() || finding_about(findings, closed) != nullptr) continue;
    findings.push_back({.rule = &kPermissionDenied,
                        .stage = Stage::Load,
                        .message = sformat("ordinary users cannot load {}, because {} has mode {:o}",
                                           library.name, closed, root.resolve(closed).entry.mode),
                        .advice = sformat("run `chmod -R a+rX {}` in the image", shell_quote(closed)),
                        .files = {closed},
                        .subject = closed});
  }
  return findings;
}

}  // namespace rules
