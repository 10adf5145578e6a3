// The two settings that tie a Make.<arch> to its place: TOPdir and ARCH.
#include "rules/checks/check.h"
#include "rules/subject/tree_build.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"topdir-wrong", "TOPdir is not the tree that is being built.",
             "make links Make.inc in every leaf folder to $(TOPdir)/Make.<arch> and ignores errors while "
             "doing so. The fault shows later, as "
             "`Make.inc: No such file or directory`.",
             "Set TOPdir to the tree, and remove the old links.",
             "Correcting TOPdir alone: `ln -s` does not replace the links, so the error stays."},
    RuleText{"arch-mismatch", "ARCH differs from the suffix of the file's name.",
             "`make arch=X` creates lib/X and bin/X, while ARCH names the folders that are written to. A "
             "copied template keeps the old name.",
             "Set ARCH to the suffix.",
             "Creating the missing folders by hand, which mixes two builds in one folder."}};

void check_topdir(Replay& replay, TreeBuild& tree, Findings& findings) {
  const std::string in_leaf = tree.makefile().value_of("TOPdir");
  const std::string at_top = tree.top_makefile().value_of("TOPdir");
  const std::string wrong = tree.resolve(in_leaf) != tree.top() ? in_leaf : at_top;
  const bool falls_apart = !can_be_topdir(wrong);
  if (tree.resolve(wrong) == tree.top() && !falls_apart) return;

  const Editor editor(replay);
  Finding finding{
      .rule = "topdir-wrong",
      .stage = Stage::Make,
      .message = sformat("TOPdir is {}, but the tree is in {}", wrong.empty() ? "empty" : wrong, tree.top()),
      .span = editor.value_span("TOPdir"),
      .advice = "set TOPdir to the tree",
      .files = {tree.top()}};
  if (falls_apart) {
    finding.message =
        sformat("TOPdir has a blank or sign in it at which make or the shell takes it apart: {}", wrong);
  } else if (in_leaf != at_top) {
    finding.notes.push_back(sformat(
        "the file is read again in each leaf folder; TOPdir is {} at the top and {} there", at_top, in_leaf));
  }
  if (!replay.machine().root().exists(tree.resolve(wrong))) finding.label = "no such folder";
  const std::string value = tree.writable_top();
  finding.candidates =
      offer({{.summary = "set TOPdir = " + value, .edits = editor.set_variable("TOPdir", value)}});
  findings.push_back(std::move(finding));
}

void check_arch(Replay& replay, HplBuild& build, Findings& findings) {
  const std::string arch = build.makefile().value_of("ARCH");
  TreeBuild* tree = build.tree();
  if (arch == build.name() || (tree == nullptr && arch.empty()) ||
      !base_name(replay.subject().path).starts_with("Make.")) {
    return;
  }
  Root& root = replay.machine().root();
  const bool fails = tree != nullptr && !(root.is_folder(folder_of(tree->path_of("HPLlib"))) &&
                                          root.is_folder(tree->path_of("BINdir")));
  const Editor editor(replay);
  findings.push_back(
      {.rule = "arch-mismatch",
       .severity = fails ? Severity::Error : Severity::Warning,
       .stage = Stage::Make,
       .message = sformat("ARCH is `{}`, but the file is Make.{}", arch, build.name()),
       .span = editor.value_span("ARCH"),
       .notes = {sformat("in an HPL tree, `make arch={0}` creates lib/{0} and bin/{0}, and then writes to "
                         "lib/{1} and bin/{1}",
                         build.name(), arch)},
       .candidates = offer({{.summary = "set ARCH = " + build.name(),
                             .edits = editor.set_variable("ARCH", make_quote(build.name()))}})});
}

void check(Replay& replay, Findings& findings) {
  if (replay.tree() != nullptr) check_topdir(replay, *replay.tree(), findings);
  if (replay.hpl() != nullptr) check_arch(replay, *replay.hpl(), findings);
}

}  // namespace

extern const RuleFamily kTreeSettings{check, kTexts};

}  // namespace rules
