// Builds a user's HPL tree by taking the steps that its make would take, in a copy. Since the steps are known
// beforehand, the sources of all leaves are compiled at once, which make itself cannot safely do.
#include "linkcheck/support/path.h"
#include "tool/builder/builders.h"
#include "tool/builder/inputs.h"
#include "tool/builder/tree_copy.h"

namespace tool {
namespace {

namespace fs = std::filesystem;
using Kind = MakeStep::Kind;

class TreeBuilder {
 public:
  TreeBuilder(BuildFolder& folder, const std::string& work, Replay& replay)
      : folder_(folder),
        work_(work),
        replay_(replay),
        tree_(*replay.build().tree()),
        copy_(tree_, replay.subject(), work) {}

  BuiltFiles build() {
    for (const MakeStep& step : tree_.make()->steps) {
      if (step.kind == Kind::Other) take_waiting_steps();
      if (step.kind == Kind::Other ||
          (step.kind == Kind::Compile && is_fortran_source(step.command.sources().at(0)))) {
        folder_.run_all({job_for(step)});  // What it reads or writes is not known, or is a Fortran module.
      } else {
        waiting_.push_back(&step);
      }
    }
    take_waiting_steps();
    return collect_products();
  }

 private:
  /// First come the files that a compiler may read, then all compiles, and then the rest in make's order.
  void take_waiting_steps() {
    std::vector<Job> compiles;
    std::vector<const MakeStep*> later;
    std::set<std::string> products;
    for (const MakeStep* step : std::exchange(waiting_, {})) {
      const bool is_tool =
          contains(std::array{Kind::Compile, Kind::Archive, Kind::Index, Kind::Link}, step->kind);
      if (is_tool) products.insert(step->output);
      if (step->kind == Kind::Compile) {
        compiles.push_back(job_for(*step));
      } else if (is_tool || (!step->source.empty() && products.contains(step->source))) {
        later.push_back(step);
      } else {
        make_file(*step);
      }
    }
    folder_.run_all(compiles);
    for (const MakeStep* step : later) {
      if (step->source.empty()) {
        folder_.run_all({job_for(*step)});
      } else {
        make_file(*step);
      }
    }
  }

  void make_file(const MakeStep& step) const {
    const std::string path = copy_.path_of(step.output);
    if (step.kind == Kind::MakeFolder || step.source == step.output)
      return;  // The copy has its folders already.
    fs::remove(path);
    if (step.kind == Kind::Touch) create_file(path, {});
    if (step.kind == Kind::Symlink ||
        (step.kind == Kind::Copy && !fs::is_regular_file(copy_.path_of(step.source)))) {
      fs::create_symlink(copy_.path_of(step.source), path);
    } else if (step.kind == Kind::Copy) {
      create_file(path, read_file(copy_.path_of(step.source)));
      fs::permissions(path, fs::status(copy_.path_of(step.source)).permissions());
    }
  }

  Job job_for(const MakeStep& step) const {
    const std::string name = base_name(step.output);
    Job job{.title = step.kind == Kind::Compile ? "compiling " + name
                     : step.kind == Kind::Link  ? "linking " + name
                                                : "running " + base_name(step.command.tool.text),
            .words = copy_.words_of(step),
            .folder = copy_.path_of(step.command.folder),
            .environment = step.command.environment,
            .may_fail = step.may_fail && step.kind == Kind::Other,
            .writes_only_in = step.kind == Kind::Other ? work_ : ""};
    if (step.kind == Kind::Compile && writes_dependency_files(step.command)) job.words.emplace_back("-MD");
    // The tree's shared libraries are installed beside xhpl.
    if (&step == tree_.program() && !shared_libraries().empty())
      job.words.insert(job.words.begin() + 1, {"-Xlinker", "-rpath", "-Xlinker", "$ORIGIN"});
    return job;
  }

  std::vector<const LinkInput*> shared_libraries() const {
    std::vector<const LinkInput*> libraries;
    for (const LinkInput& input : replay_.link()->inputs) {
      if (input.file->planned && input.file->is_shared_library() && input.needed) libraries.push_back(&input);
    }
    return libraries;
  }

  BuiltFiles collect_products() const {
    const std::string bin = work_ + "/bin";
    fs::create_directory(bin);
    BuiltFiles products{.program = join_path(bin, tree_.layout().program)};
    fs::rename(copy_.path_of(tree_.program()->output), products.program);
    for (const LinkInput* library : shared_libraries()) {
      const std::string path = join_path(bin, base_name(library->needed_name()));
      if (!fs::exists(path))
        fs::rename(copy_.path_of(library->file->real_path), products.libraries.emplace_back(path));
    }
    std::set<std::string> named;
    for (const MakeStep& step : tree_.make()->steps) {
      const std::string list = fs::path(copy_.path_of(step.output)).replace_extension(".d");
      if (step.kind != Kind::Compile || !fs::exists(list)) continue;
      for (const std::string& name : read_dependency_file(list))
        named.insert(join_path(copy_.path_of(step.command.folder), name));
    }
    for (const std::string& path : named) products.files_read.insert(copy_.original_of(path));
    return products;
  }

  BuildFolder& folder_;
  const std::string& work_;
  Replay& replay_;
  TreeBuild& tree_;
  TreeCopy copy_;
  std::vector<const MakeStep*> waiting_;
};

}  // namespace

BuiltFiles build_tree(BuildFolder& folder, const std::string& work, Replay& replay) {
  return TreeBuilder(folder, work, replay).build();
}

}  // namespace tool
