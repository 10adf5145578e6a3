
#include "rules/checks/checks.h"

namespace rules {

const Rule kArchMismatch{
    "arch-mismatch", "ARCH differs from the suffix of the file's name.",
    "`make arch=X` creates lib/X and bin/X, while ARCH names the folders that are written to. A "
    "copied template keeps the old name.",
    "Set ARCH to the suffix.", "Creating the missing folders by hand, which mixes two builds in one folder."};

void check_arch(Replay& replay, Findings& findings) {
  Build& build = replay.build();
  const std::string arch = replay.editor().value_of("ARCH");
  const MakeReplay* make = build.make();
  if (arch == build.arch() || (make == nullptr && arch.empty()) ||
      !base_name(replay.subject().path).starts_with("Make."))
    return;
  const bool fails = make != nullptr && std::ranges::any_of(make->faults, [](const MakeFault& fault) {
                       return fault.kind == MakeFault::Kind::NoOutputFolder;
                     });
  const Editor& editor = replay.editor();
  findings.push_back(
      {.rule = &kArchMismatch,
       .severity = fails ? Severity::Error : Severity::Warning,
       .stage = Stage::Make,
       .message = sformat("ARCH is `{}`, but the file is Make.{}", arch, build.arch()),
       .span = editor.value_span("ARCH"),
       .notes = {sformat("in an HPL tree, `make arch={0}` creates lib/{0} and bin/{0}, and then writes to "
                         "lib/{1} and bin/{1}",
                         build.arch(), arch)},
       .candidates = offer({{.summary = "set ARCH = " + build.arch(),
                             .edits = editor.set_variable("ARCH", make_quote(build.arch()))}})});
}

}  // namespace rules
