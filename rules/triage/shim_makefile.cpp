// FERMI's src/cuda/Makefile ignores Make.<arch>: it names `mpicc` and /usr/local/cuda itself.
#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/machine/mpi_install.h"
#include "linkcheck/subject/tree_build.h"
#include "rules/checks/checks.h"
#include "rules/triage/triage.h"

namespace rules {
namespace {

/// One edit for each line of the makefile that holds the text.
std::vector<SourceEdit> replace_in(Replay& replay, const std::string& file, const std::string& from,
                                   const std::string& to) {
  std::vector<SourceEdit> edits;
  const Strings lines = split(replay.machine().files().open(file).bytes, '\n');
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (has_text(lines[index], from) && !trim(lines[index]).starts_with('#'))
      edits.push_back({file, static_cast<int>(index) + 1, from, to});
  }
  return edits;
}

void check_compiler(Replay& replay, TreeBuild& tree, const GpuShim& shim, Findings& findings) {
  const std::string& tool = shim.compile.tool.text;
  if (dialect_of(tool) != Dialect::MpiWrapper || !tree.probe()->complete) return;
  const Family* wanted = mpi_family_of(*tree.probe());
  const std::optional<std::string> path = find_program(tool, shim.compile.environment);
  const Family* used = family_of_wrapper(replay.machine(), path.value_or(""));
  if (used == wanted || wanted == nullptr) return;

  Strings right{tree.compiles()[0].command.tool.text};
  if (dialect_of(right[0]) != Dialect::MpiWrapper)
    right.push_back("-I" + folder_of(tree.probe()->header("mpi.h")));
  Finding finding = used != nullptr ? shim_of_another_mpi(tool, *used, *wanted) : no_shim_compiler(tool);
  finding.advice = sformat("write `{}` there", join(right));
  finding.files = {shim.makefile};
  finding.subject = "shim compiler";
  finding.source_edits = replace_in(replay, shim.makefile, tool + " ", replay.editor().spell(right) + " ");
  findings.push_back(std::move(finding));
}

void check_toolkit(Replay& replay, TreeBuild& tree, const GpuShim& shim, Findings& findings) {
  const CudaToolkit* toolkit = tree.cuda();
  if (toolkit == nullptr) return;
  Finding finding;
  std::vector<SourceEdit> edits;
  Root& root = replay.machine().root();
  for (const auto& [command, pattern, right] :
       {std::tuple{&shim.compile, "-I*cuda*", toolkit->include}, {&shim.link, "-L*cuda*", toolkit->lib}}) {
    for (const Argument* flag : command->matching(pattern)) {
      if (root.resolve(flag->text.substr(2)).path == root.resolve(right).path) continue;
      const std::string folder = flag->text.substr(2);
      finding =
          root.exists(folder) ? shim_of_another_toolkit(folder, *toolkit) : no_shim_toolkit(folder, *toolkit);
      append(edits, replace_in(replay, shim.makefile, flag->text,
                               replay.editor().spell({flag->text.substr(0, 2) + right})));
    }
  }
  if (finding.rule == nullptr) return;
  finding.stage = Stage::Compile;
  finding.advice = sformat("name {} there", toolkit->home);
  finding.files = {shim.makefile};
  finding.source_edits = std::move(edits);
  finding.subject = "shim toolkit";
  findings.push_back(std::move(finding));
}

}  // namespace

void triage_shim_makefile(Replay& replay, Findings& findings) {
  TreeBuild* tree = replay.build().tree();
  if (tree == nullptr || tree->shim() == nullptr) return;
  check_compiler(replay, *tree, *tree->shim(), findings);
  check_toolkit(replay, *tree, *tree->shim(), findings);
}

}  // namespace rules
