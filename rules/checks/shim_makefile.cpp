// FERMI's src/cuda/Makefile ignores Make.<arch>: it names `mpicc` and /usr/local/cuda itself.
#include "rules/checks/check.h"
#include "rules/stack/mpi_install.h"
#include "rules/subject/tree_build.h"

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
  if (dialect_of(tool) != Dialect::MpiWrapper || !tree.probe().complete) return;
  const Family* wanted = family_with_id(tree.probe().defines("OPEN_MPI") ? "openmpi" : "mpich");
  const std::optional<std::string> path = find_program(tool, shim.compile.environment);
  const Family* used = family_of_wrapper(replay.machine(), path.value_or(""));
  if (used == wanted) return;

  Strings right{tree.compile().tool.text};
  if (dialect_of(right[0]) != Dialect::MpiWrapper)
    right.push_back("-I" + folder_of(tree.probe().header("mpi.h")));
  Finding finding{
      .rule = used != nullptr ? "mixed-mpi" : "tool-missing",
      .stage = used != nullptr ? Stage::Run : Stage::Make,
      .message =
          used != nullptr
              ? sformat("src/cuda/Makefile compiles the GPU shim with `{}`, which is {}'s, but HPL is "
                        "compiled for {}",
                        tool, used->name, wanted->name)
              : sformat("src/cuda/Makefile compiles the GPU shim with `{}`, which does not exist", tool),
      .advice = sformat("write `{}` there", join(right)),
      .files = {shim.makefile},
      .subject = "shim compiler"};
  finding.source_edits = replace_in(replay, shim.makefile, tool + " ", Editor(replay).spell(right) + " ");
  findings.push_back(std::move(finding));
}

void check_toolkit(Replay& replay, TreeBuild& tree, const GpuShim& shim, Findings& findings) {
  const CudaToolkit* toolkit = tree.cuda();
  if (toolkit == nullptr) return;
  Finding finding{.rule = "path-missing",
                  .stage = Stage::Compile,
                  .advice = sformat("name {} there", toolkit->home),
                  .files = {shim.makefile},
                  .subject = "shim toolkit"};
  Root& root = replay.machine().root();
  for (const auto& [command, pattern, right] :
       {std::tuple{&shim.compile, "-I*cuda*", toolkit->include}, {&shim.link, "-L*cuda*", toolkit->lib}}) {
    for (const Argument* flag : command->matching(pattern)) {
      if (root.resolve(flag->text.substr(2)).path == root.resolve(right).path) continue;
      if (root.exists(flag->text.substr(2))) finding.rule = "version-skew";
      finding.message = sformat("src/cuda/Makefile takes CUDA from {}, but the toolkit is in {}",
                                folder_of(flag->text.substr(2)), toolkit->home);
      append(finding.source_edits, replace_in(replay, shim.makefile, flag->text,
                                              Editor(replay).spell({flag->text.substr(0, 2) + right})));
    }
  }
  if (!finding.message.empty()) findings.push_back(std::move(finding));
}

void check(Replay& replay, Findings& findings) {
  TreeBuild* tree = replay.tree();
  if (tree == nullptr || tree->shim() == nullptr) return;
  check_compiler(replay, *tree, *tree->shim(), findings);
  check_toolkit(replay, *tree, *tree->shim(), findings);
}

}  // namespace

extern const RuleFamily kShimMakefile{check, {}};

}  // namespace rules
