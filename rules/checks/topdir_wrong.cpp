#include "linkcheck/subject/tree_build.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kTopdirWrong{
    "topdir-wrong", "TOPdir is not the tree that is being built.",
    "make links Make.inc in every leaf folder to $(TOPdir)/Make.<arch> and ignores errors while "
    "doing so. The fault shows later, as "
    "`Make.inc: No such file or directory`.",
    "Set TOPdir to the tree, and remove the old links.",
    "Correcting TOPdir alone: `ln -s` does not replace the links, so the error stays."};

void check_topdir(Replay& replay, Findings& findings) {
  if (replay.build().tree() == nullptr) return;
  TreeBuild& tree = *replay.build().tree();
  const std::string& at_top = tree.topdirs().first;
  const std::string& in_leaf = tree.topdirs().second;
  const std::string wrong = tree.resolve(in_leaf) != tree.topdir() ? in_leaf : at_top;
  const bool falls_apart = !can_be_topdir(wrong);
  if (tree.leads_to_top(wrong)) return;
  const Editor& editor = replay.editor();
  Finding finding{.rule = &kTopdirWrong,
                  .stage = Stage::Make,
                  .message = sformat("TOPdir is {}, but the tree is in {}", wrong.empty() ? "empty" : wrong,
                                     tree.topdir()),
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

}  // namespace rules
