// What an earlier build left in a tree, and make would take for current.
#include "rules/checks/check.h"
#include "rules/subject/tree_build.h"

namespace rules {
namespace {

constexpr std::array kTexts{RuleText{
    "stale-build", "Make.inc links, stamps or objects from an earlier setting would hide the present one.",
    "HPL's objects do not depend on Make.<arch>, its `.grd` stamps suppress the link, and `ln -s` does not "
    "replace a link. So make may exit 0 "
    "having built nothing, or go on reading a file in another tree.",
    "Remove the links, stamps and objects of this architecture; make creates them again. `fix` does that and "
    "leaves bin/ alone.",
    "`make clean_arch_all`, which also deletes bin/<arch> with your HPL.dat and results."}};

void check_links(Replay& replay, TreeBuild& tree, Findings& findings) {
  if (matches_any("*-f* *-sf* *-snf*", tree.top_makefile().value_of("LN_S")))
    return;  // make replaces them itself.
  Root& root = replay.machine().root();
  const std::string wanted = root.resolve(sformat("{}/Make.{}", tree.top(), tree.name())).path;
  Strings links;
  std::string target;
  for (const std::string& leaf : tree.existing_leaves()) {
    const std::string path = leaf + "/Make.inc";
    const Entry entry = root.entry(path);
    if (entry.type != FileType::Link || root.resolve(path).path == wanted ||
        contains(replay.subject().removed, path)) {
      continue;
    }
    links.push_back(path);
    target = entry.link_target;
  }
  if (links.empty()) return;
  findings.push_back(
      {.rule = "stale-build",
       .stage = Stage::Make,
       .message = sformat("{} of an earlier build still {} to {}", counted(links.size(), "Make.inc link"),
                          links.size() == 1 ? "points" : "point", target),
       .notes = {"`ln -s` does not replace them, so make would go on reading that file"},
       .files = links,
       .subject = "links",
       .candidates = offer({{.summary = "remove the links; make creates them again", .removals = links}})});
}

void check_products(Replay& replay, TreeBuild& tree, Findings& findings) {
  const Strings leftovers = tree.leftovers();
  Root& root = replay.machine().root();
  const std::int64_t changed = root.resolve(replay.subject().path).entry.modified;
  const std::string* foreign = find_first(leftovers, [&](const std::string& path) {
    const Target target = replay.machine().files().open(path).target;
    return target && target != tree.target();
  });
  const std::string* old = find_first(leftovers, [&](const std::string& path) {
    const bool reads_the_file = folder_of(path) != tree.top() + "/src/cuda";
    return reads_the_file && (replay.subject().edited || root.resolve(path).entry.modified < changed);
  });
  const bool never_relinks =
      contains(leftovers, tree.leaf() + "/dexe.grd") && !root.exists(tree.path_of("BINdir") + "/xhpl");
  if (foreign == nullptr && old == nullptr && !never_relinks) return;

  Finding finding{
      .rule = "stale-build",
      .stage = Stage::Make,
      .files = leftovers,
      .subject = "products",
      .candidates = offer({{.summary = sformat("remove {} of the earlier build; bin/ is left alone",
                                               counted(leftovers.size(), "file")),
                            .removals = leftovers}})};
  if (foreign != nullptr) {
    finding.message = sformat("the tree holds objects of an earlier build for {}, which make would reuse",
                              describe(replay.machine().files().open(*foreign).target));
  } else if (never_relinks) {
    finding.message = "xhpl is gone, but the stamp dexe.grd tells make that it is up to date";
  } else {
    finding.severity = Severity::Warning;
    finding.message = sformat(
        "objects and stamps from before the last change to Make.{} would hide that change", tree.name());
  }
  findings.push_back(std::move(finding));
}

void check(Replay& replay, Findings& findings) {
  if (replay.tree() == nullptr) return;
  check_links(replay, *replay.tree(), findings);
  check_products(replay, *replay.tree(), findings);
}

}  // namespace

extern const RuleFamily kStaleBuild{check, kTexts};

}  // namespace rules
