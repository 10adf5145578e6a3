// What an earlier build left in a tree, and make would take for current.
#include "linkcheck/subject/leftovers.h"
#include "linkcheck/subject/tree_build.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kStaleBuild{
    "stale-build", "Make.inc links, stamps or objects from an earlier setting would hide the present one.",
    "HPL's objects do not depend on Make.<arch>, its `.grd` stamps suppress the link, and `ln -s` does not "
    "replace a link. So make may exit 0 "
    "having built nothing, or go on reading a file in another tree.",
    "Remove the links, stamps and objects of this architecture; make creates them again. `fix` does that and "
    "leaves bin/ alone.",
    "`make clean_arch_all`, which also deletes bin/<arch> with your HPL.dat and results."};

namespace {

/// Reports the leftovers with their removal as the fix. Those that lie behind a symbolic link may belong to
/// another tree, so then the user has to decide.
void report(Replay& replay, Finding finding, Fix removal, Findings& findings) {
  const std::string* outside = find_first(
      finding.files, [&](const std::string& path) { return !is_inside(path, replay.build().tree()->top()); });
  finding.rule = &kStaleBuild;
  finding.stage = Stage::Make;
  if (outside == nullptr) {
    if (!removal.summary.empty()) finding.candidates = offer({std::move(removal)});
  } else {
    finding.advice =
        sformat("remove them yourself: {} is reached through a symbolic link, which fix does not follow",
                folder_of(*outside));
    if (replay.subject().edited) finding.severity = Severity::Error;
  }
  findings.push_back(std::move(finding));
}

Strings not_yet_removed(Replay& replay, Strings paths) {
  std::erase_if(paths, [&](const std::string& path) { return contains(replay.subject().removed, path); });
  return paths;
}

/// The Make.inc entries of one type that the leaves have, unless make replaces them itself.
Strings make_incs(Replay& replay, TreeBuild& tree, FileType type) {
  Strings paths;
  for (const MakeStep& step : tree.make()->steps) {
    const bool stays = !step.overwrites && base_name(step.output) == "Make.inc";
    if (stays && replay.machine().root().entry(step.output).type == type) add_once(paths, step.output);
  }
  return not_yet_removed(replay, paths);
}

void check_links(Replay& replay, TreeBuild& tree, Findings& findings) {
  Root& root = replay.machine().root();
  Strings links = make_incs(replay, tree, FileType::Link);
  std::erase_if(links, [&](const std::string& link) {
    return root.resolve(link).path == root.resolve(replay.subject().path).path;
  });
  if (links.empty()) return;
  report(replay,
         {.message = sformat("{} of an earlier build still {} to {}", counted(links.size(), "Make.inc link"),
                             links.size() == 1 ? "points" : "point", root.entry(links.back()).link_target),
          .notes = {"`ln -s` does not replace them, so make would go on reading that file"},
          .files = links,
          .subject = "links"},
         {.summary = "remove the links; make creates them again", .removals = links}, findings);
}

/// `cp -rL`, scp and zip turn the links into plain files, which no longer follow Make.<arch>.
void check_copies(Replay& replay, TreeBuild& tree, Findings& findings) {
  FileSet& files = replay.machine().files();
  const Strings copies = make_incs(replay, tree, FileType::File);
  const std::string* differing = find_first(copies, [&](const std::string& copy) {
    return files.open(copy).bytes != replay.subject().sources.file(1).text;
  });
  if (differing == nullptr) return;
  Finding finding{
      .severity = Severity::Warning,
      .message = sformat("{} is a plain file that differs from Make.{}, and make reads it instead",
                         *differing, tree.arch()),
      .advice = "unless you made it so on purpose, remove it; make creates a link in its place",
      .files = copies,
      .subject = "copies"};
  Fix fix;
  if (replay.subject().edited || !tree.leads_to_top(tree.topdir_in(*differing))) {
    finding.severity = Severity::Error;
    fix.summary = sformat("remove {}; make creates links in their place",
                          counted(copies.size(), "Make.inc copy", "Make.inc copies"));
    for (const std::string& copy : copies) {
      const bool unchanged = files.open(copy).bytes == files.open(replay.subject().path).bytes;
      (unchanged ? fix.removals : fix.set_aside).push_back(copy);
    }
  }
  report(replay, std::move(finding), std::move(fix), findings);
}

void check_products(Replay& replay, TreeBuild& tree, Findings& findings) {
  FileSet& files = replay.machine().files();
  Root& root = files.root();
  const auto is_foreign = [&](const std::string& path) {
    return files.open(path).target && tree.target() && files.open(path).target != tree.target();
  };
  Strings leftovers = products_of_make(*tree.make(), files);
  const std::int64_t changed = root.resolve(replay.subject().path).entry.modified;
  const bool old = std::ranges::any_of(not_yet_removed(replay, leftovers), [&](const std::string& path) {
    return replay.subject().edited || root.resolve(path).entry.modified < changed;
  });
  // A GPU shim is compiled without Make.<arch>, so only the wrong processor makes its objects stale.
  std::ranges::copy_if(independent_objects(*tree.make(), files), std::back_inserter(leftovers), is_foreign);
  leftovers = not_yet_removed(replay, leftovers);
  const std::string* foreign = find_first(leftovers, is_foreign);
  const bool never_relinks = tree.program() != nullptr &&
                             contains(leftovers, tree.program()->command.folder + "/dexe.grd") &&
                             !root.exists(tree.program()->output);
  if (foreign == nullptr && !old && !never_relinks) return;

  Finding finding{.files = leftovers, .subject = "products"};
  if (foreign != nullptr) {
    finding.message = sformat("the tree holds objects of an earlier build for {}, which make would reuse",
                              describe(files.open(*foreign).target));
  } else if (never_relinks) {
    finding.message = "xhpl is gone, but the stamp dexe.grd tells make that it is up to date";
  } else {
    finding.severity = Severity::Warning;
    finding.message = sformat(
        "objects and stamps from before the last change to Make.{} would hide that change", tree.arch());
  }
  report(replay, std::move(finding),
         {.summary = sformat("remove {} of the earlier build; bin/ is left alone",
                             counted(leftovers.size(), "file")),
          .removals = leftovers},
         findings);
}

}  // namespace

void check_leftovers(Replay& replay, Findings& findings) {
  if (replay.build().tree() == nullptr || !replay.build().tree()->is_read_by_make()) return;
  check_links(replay, *replay.build().tree(), findings);
  check_copies(replay, *replay.build().tree(), findings);
  check_products(replay, *replay.build().tree(), findings);
}

}  // namespace rules
