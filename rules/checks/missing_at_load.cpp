// Libraries that the loader will not find, and why.
#include "linkcheck/image/selection.h"
#include "linkcheck/shell/shell.h"
#include "rules/checks/loadable_copies.h"
#include "rules/checks/shared_fixes.h"
#include "rules/knowledge/libraries.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"stale-soname", "The program needs libX.so.N, and only another version is installed.",
             "It was built against another release. The number changes exactly when the old programs would "
             "not work with the new library.",
             "Relink against the installed version, or install the old runtime beside it.",
             "A symbolic link from the old name to the new library. It often starts, and then crashes or "
             "computes wrongly."},
    RuleText{"not-on-loader-path", "The library exists, but not where the loader looks.",
             "`-L` serves only the linker. LD_LIBRARY_PATH hides the fault in one shell, and often does not "
             "reach the other nodes.",
             "Link with a run path: `-Wl,-rpath,DIR`. In an image, list the folder in /etc/ld.so.conf.d and "
             "run ldconfig.",
             "Copying the library into /usr/lib."},
    RuleText{"missing-at-load",
             "A needed library, the program's interpreter, or a symbol is absent when the program starts.",
             "It was built on a machine that has more than this one. A missing function shows only when it "
             "is first called, unless LD_BIND_NOW is set.",
             "Install the package that has it, or load its module.",
             "Linking an unrelated library to the missing name."},
    RuleText{"stale-loader-cache",
             "ld.so.conf lists the library's folder, but ld.so.cache does not list the library.",
             "The loader reads only the cache. The linker reads ld.so.conf, so the link succeeds.",
             "Run ldconfig, as root; in a Dockerfile, after the last library is installed.",
             "Setting LD_LIBRARY_PATH as well."},
    RuleText{
        "permission-denied",
        "A program has no execute permission, or an image's program needs a file that only its owner can "
        "read.",
        "Zip archives, web downloads and CI artifacts drop the execute bit. An install under a strict umask "
        "leaves libraries for root alone, while jobs in Apptainer or enroot run as the user.",
        "Run `chmod +x` on the program, or `chmod -R a+rX` on the install.", "Running the jobs as root."}};

class MissingLibrary {
 public:
  MissingLibrary(Replay& replay, const LibrarySearch& search)
      : replay_(replay),
        search_(search),
        target_(replay.load()->request.binary->target),
        user_(base_name(replay.load()->objects[search.requester].path)) {
    const Span span =
        search.requester == 0 ? replay.origin_of_library(search.name) : replay.origin_of(search.requester);
    finding_ = {.stage = Stage::Load,
                .span = span,
                .files = {search.name},
                .culprits = {search.name},
                .subject = search.name,
                .blame = span};
  }

  Finding explain() {
    const Strings copies = loadable_copies(replay_, search_.name);
    if (search_.fatal) {
      say("damaged-file", sformat("{} cannot be loaded: {}", search_.fatal->path, search_.fatal->reason),
          "reinstall or remove it; the loader does not look further");
      finding_.files = {search_.fatal->path};
    } else if (belongs_to_driver(search_.name)) {
      say("missing-at-load",
          sformat("{} is not here; it comes with the GPU driver of the compute node", search_.name), {});
      finding_.severity = Severity::Note;
    } else if (!explain_by_skipped_file(copies) && !explain_by_copy(copies) && !explain_by_other_version()) {
      const Family* family = family_of_name(search_.name);
      say("missing-at-load", sformat("{} needs {}, which is not installed", user_, search_.name),
          family != nullptr ? install_advice(*family)
                            : "install it or load its module; `--search DIR` names more places to look");
    }
    return std::move(finding_);
  }

 private:
  void say(std::string rule, std::string message, std::string advice) {
    finding_.rule = std::move(rule);
    finding_.message = std::move(message);
    finding_.advice = std::move(advice);
  }

  void offer_folder(const std::string& copy) {
    finding_.files.push_back(copy);
    finding_.candidates = [&replay = replay_, name = search_.name, folder = folder_of(copy)] {
      return run_path_fixes(replay, name, folder);
    };
  }

  static std::string run_path_advice(const std::string& folder) {
    return sformat("relink with `-Wl,-rpath,{}`, or put {} on LD_LIBRARY_PATH", shell_quote(folder), folder);
  }

  bool explain_by_skipped_file(Strings copies) {
    if (search_.skipped.empty()) return false;
    const RejectedFile& skipped = search_.skipped.front();
    const Target found = skipped.file->target;
    // A distribution's lib32 is on every search path, and says nothing about this program.
    if (found && copies.empty() && matches_any("/lib* /usr/lib*", skipped.path) && found.bits != target_.bits)
      return false;
    say(found ? mismatch_rule(found, target_) : "damaged-file",
        sformat("the loader finds only {}, and {}{}", skipped.path, skipped.reason,
                found ? "; the program is " + describe(target_) : ""),
        found ? "install it for " + describe(target_) : "reinstall it");
    finding_.files = {skipped.path};
    for (const char* sibling : {"lib32", "lib", "lib64"}) {
      const std::string path =
          tidy_path(sformat("{}/../{}/{}", folder_of(skipped.path), sibling, search_.name));
      if (replay_.loader().files().open(path).target == target_) copies.insert(copies.begin(), path);
    }
    if (copies.empty()) return true;
    finding_.advice =
        sformat("the right one is in {}: {}", folder_of(copies[0]), run_path_advice(folder_of(copies[0])));
    offer_folder(copies[0]);
    return true;
  }

  bool explain_by_copy(const Strings& copies) {
    if (copies.empty() || has_text(search_.name, "/")) return false;
    Root& root = replay_.loader().files().root();
    const std::string folder = folder_of(copies[0]);
    const Strings configured = configured_library_folders(root);
    offer_folder(copies[0]);
    if (find_first(configured, [&](const std::string& listed) {
          return root.resolve(listed).path == root.resolve(folder).path;
        }) != nullptr) {
      say("stale-loader-cache",
          sformat("{} is in {}, which ld.so.conf lists, but not in ld.so.cache", search_.name, folder),
          "run `ldconfig` as root");
      if (replay_.sysroot().empty()) finding_.candidates = nullptr;  // A sysroot is not ours to change.
      return true;
    }
    say("not-on-loader-path", sformat("{} is in {}, where the loader will not look", search_.name, folder),
        run_path_advice(folder));
    if (search_.requester != 0) {
      finding_.notes.push_back(
          sformat("{} needs it, and a program's RUNPATH does not serve its libraries", user_));
    }
    if (!replay_.options().run_paths && replay_.link() != nullptr) finding_.severity = Severity::Warning;
    return true;
  }

  bool explain_by_other_version() {
    const std::size_t suffix = search_.name.find(".so.");
    if (suffix == std::string::npos) return false;
    const std::string stem = search_.name.substr(0, suffix + 4);
    Strings folders = replay_.run_time_folders();
    append(folders, replay_.load()->profile->system_folders);
    for (const std::string& folder : folders) {
      for (const std::string& name : replay_.loader().files().root().list(folder)) {
        const std::string path = join_path(folder, name);
        const File* file = name.starts_with(stem) ? &replay_.loader().files().open(path) : nullptr;
        if (file == nullptr || !file->is_shared_library() || file->target != target_) continue;
        const std::string soname = file->binary->dynamic.soname.empty() ? name : file->binary->dynamic.soname;
        finding_.files.push_back(path);
        if (soname == search_.name) {
          say("not-on-loader-path",
              sformat("{} is installed, but no link named {} leads to it", path, soname),
              sformat("run `ldconfig -n {}`, which makes that link", shell_quote(folder)));
        } else {
          say("stale-soname", sformat("{} needs {}, but only {} is installed", user_, search_.name, soname),
              sformat(
                  "relink {} against {}, or install the runtime that has {}; never symlink one to the other",
                  user_, path, search_.name));
        }
        return true;
      }
    }
    return false;
  }

  Replay& replay_;
  const LibrarySearch& search_;
  Target target_;
  std::string user_;
  Finding finding_;
};

void note_library_path(Replay& replay, const LoadResult& load, Findings& findings) {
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
  findings.push_back({.rule = "not-on-loader-path",
                      .severity = Severity::Note,
                      .stage = Stage::Load,
                      .message = sformat("{} {} found only through LD_LIBRARY_PATH", some_of(names),
                                         names.size() == 1 ? "is" : "are"),
                      .span = replay.origin_of_library(names[0]),
                      .advice = "set it on every node, or link with a run path",
                      .files = names,
                      .subject = "LD_LIBRARY_PATH"});
}

void check_execute_permission(Replay& replay, const LoadResult& load, Findings& findings) {
  const std::string& path = load.request.path;
  const Resolved file = replay.loader().files().root().resolve(path);
  if (replay.link() != nullptr || !file || file.entry.is_executable() ||
      !is_program(*load.request.binary, path))
    return;
  findings.push_back({.rule = "permission-denied",
                      .stage = Stage::Load,
                      .message = sformat("{} has no execute permission", path),
                      .advice = sformat("run `chmod +x {}`", shell_quote(path)),
                      .files = {path},
                      .subject = "execute"});
}

void check(Replay& replay, Findings& findings) {
  const LoadResult* load = replay.load();
  if (load == nullptr) return;
  check_execute_permission(replay, *load, findings);
  if (!load->interpreter_problem.empty()) {
    const std::string& interpreter = load->request.binary->dynamic.interpreter;
    findings.push_back({.rule = "missing-at-load",
                        .stage = Stage::Load,
                        .message = sformat("the program's interpreter {} cannot be used: {}", interpreter,
                                           load->interpreter_problem),
                        .notes = {"the shell will say `No such file or directory` of the program itself"},
                        .advice = "rebuild it for this system, or install that C library",
                        .files = {interpreter},
                        .subject = interpreter});
  }
  for (const LibrarySearch& search : load->missing) {
    if (finding_about(findings, search.name) != nullptr) {
      continue;
    }
    Finding finding = MissingLibrary(replay, search).explain();
    // The libraries of one folder are missed for one reason.
    Finding* same = find_first(findings, [&](const Finding& other) {
      return matches_any("not-on-loader-path stale-loader-cache", finding.rule) &&
             other.rule == finding.rule && other.files.size() > 1 &&
             folder_of(other.files[1]) == folder_of(finding.files.back());
    });
    if (same == nullptr) {
      findings.push_back(std::move(finding));
    } else if (!contains(same->files, finding.files.back())) {
      same->files.push_back(finding.files.back());
      same->culprits.push_back(search.name);
      same->notes.push_back("so is " + search.name);
    }
  }
  note_library_path(replay, *load, findings);
}

}  // namespace

extern const RuleFamily kMissingAtLoad{check, kTexts};

}  // namespace rules
