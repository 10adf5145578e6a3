// Builds a user's HPL tree with its own leaf makefiles, in a copy. The sources and makefiles are copied, so
// that no recipe or source edit can write to the originals, and the rest of the tree is reached through
// symbolic links. The tree's top-level make is not used, because it races under -j, ignores errors, keeps
// stale links and overwrites HPL.dat.
#include <filesystem>

#include "linkcheck/subject/tree_build.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "tool/builder/builders.h"
#include "tool/builder/inputs.h"
#include "tool/builder/source_files.h"
#include "tool/builder/tree_steps.h"

namespace tool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLinkToTree = "hpl-doctor-tree";

/// Makes each `include` of a file called `name` read `other` instead, and returns how many there were.
int redirect_includes(std::string& text, const std::string& name, const std::string& other) {
  int count = 0;
  Strings lines = split(text, '\n');
  for (std::string& line : lines) {
    Strings words = split_blanks(line.substr(0, line.find('#')));
    if (words.empty() || !matches_any("include -include sinclude", words[0])) continue;
    for (std::string& word : words) {
      if (base_name(word) != name) continue;
      word = other;
      line = join(words);
      ++count;
    }
  }
  text = join(lines, "\n");
  return count;
}

class TreeBuilder {
 public:
  TreeBuilder(BuildFolder& folder, const std::string& work, const Mended& mended)
      : folder_(folder),
        work_(work),
        mended_(mended),
        tree_(*mended.replay->build().tree()),
        root_(mended.replay->machine().root()) {}

  Products build() {
    const Strings leaves = leaves_of(root_, tree_.top());
    if (!contains(leaves, "testing/ptest"))
      throw Error(sformat("the tree in {} is incomplete: it has no makes/Make.ptest", tree_.top()));
    copy_tree();
    apply_source_edits();
    const std::string settings = make_settings();
    if (tree_.shim() != nullptr) build_shim();
    // The leaves are built one after another, since they all add to the same archive.
    for (const std::string& leaf : leaves) build_leaf(leaf, settings);
    Products products{.program = work_ + "/bin/xhpl", .files_read = files_read()};
    if (const GpuShim* shim = tree_.shim()) {
      products.library = sformat("{}/bin/{}", work_, shim->soname);  // Where xhpl's run path will find it.
      fs::copy_file(in_work(shim->path), products.library);
    }
    return products;
  }

 private:
  std::string in_work(const std::string& path) const { return work_ + path.substr(tree_.top().size()); }

  void copy_tree() const {
    for (const std::string& name : root_.list(tree_.top())) {
      if (!matches_any("src testing makes bin lib", name))
        fs::create_symlink(join_path(tree_.top(), name), join_path(work_, name));
    }
    for (const std::string& path : sources_of(root_, tree_.top())) {
      const std::string copy = in_work(path);
      fs::create_directories(folder_of(copy));
      fs::copy_file(path, copy);
      fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
      fs::last_write_time(copy, fs::last_write_time(path));  // Or make would regenerate generated sources.
    }
    for (const char* name : {"bin", "lib"}) fs::create_directory(join_path(work_, name));
    fs::create_symlink(tree_.top(), join_path(work_, kLinkToTree));
  }

  bool is_copy(const std::string& path) const {
    return is_inside(fs::weakly_canonical(path).string(), fs::canonical(work_).string());
  }

  void apply_source_edits() const {
    for (const Finding& finding : mended_.report.findings) {
      for (const SourceEdit& edit : finding.source_edits) {
        if (!is_inside(edit.file, tree_.top()) || !is_copy(in_work(edit.file))) {
          throw Error(sformat("{}:{} must be edited, and `build` has no copy of it; replace `{}` with `{}`",
                              edit.file, edit.line, trim(edit.from), trim(edit.to)));
        }
        Strings lines = split(read_file(in_work(edit.file)), '\n');
        std::string& line = lines.at(static_cast<std::size_t>(edit.line - 1));
        line = replace_all(line, edit.from, edit.to);
        write_file(in_work(edit.file), join(lines, "\n"));
      }
    }
  }

  /// What the compiler read, apart from the copies, whose originals are in the fingerprint.
  std::set<std::string> files_read() const {
    std::set<std::string> paths;
    for (const std::string& file : files_below(work_, "*.d")) {
      for (const std::string& name : read_dependency_file(file)) {
        const std::string path = join_path(folder_of(file), name);
        if (!is_inside(path, work_)) {
          paths.insert(path);
        } else if (!is_copy(path)) {
          paths.insert(fs::weakly_canonical(path));  // The links that lead there go with the next build.
        }
      }
    }
    return paths;
  }

  /// The text of the mended Make.<arch>. If a file that it includes was mended too, it includes copies.
  std::string mended_text() const {
    std::vector<SourceFile> files = mended_.replay->subject().sources.files();
    const auto changed = mended_.changed_files();
    if (changed.empty() || changed.back().first->path == files[0].path) return files[0].text;
    const auto copy = [](std::size_t index) { return sformat("hpl-doctor-included-{}.mk", index); };
    for (std::size_t index = 1; index < files.size(); ++index) {
      int count = 0;
      for (SourceFile& file : files)
        count += redirect_includes(file.text, base_name(files[index].path), "../../../" + copy(index));
      if (count != 1) {
        throw Error(
            sformat("cannot tell which line includes {}, so a mended copy cannot be built; run `hpl-doctor "
                    "fix` first",
                    files[index].name));
      }
    }
    for (std::size_t index = 1; index < files.size(); ++index)
      write_file(join_path(work_, copy(index)), files[index].text);
    return files[0].text;
  }

  /// The text of each leaf's Make.inc: the mended file, with all its output sent to the work folder.
  std::string make_settings() const {
    std::string text = mended_text();
    if (tree_.shim() != nullptr) text = replace_all(text, "$(TOPdir)/src/cuda/lib", "../../../src/cuda/lib");
    text +=
        "\n\noverride BINdir = ../../../bin\noverride LIBdir = ../../../lib\noverride HPLlib = "
        "../../../lib/libhpl.a\n";
    if (writes_dependency_files(tree_))
      text += "%.o: override CCFLAGS += -MD\n%.o: override CCNOOPT += -MD\n";
    if (tree_.shim() != nullptr)
      text += "override LINKFLAGS := -L../../../src/cuda -Xlinker -rpath -Xlinker '$$ORIGIN' $(LINKFLAGS)\n";
    return text;
  }

  Job make_job(const std::string& folder, const Strings& variables) const {
    const Options& options = mended_.replay->options();
    Job job{"building " + folder,
            {"make", sformat("-j{}", folder_.jobs())},
            join_path(work_, folder),
            options.environment};
    append(job.words, variables);
    for (const char* name : {"MAKEFLAGS", "MAKELEVEL", "MFLAGS"}) job.environment.unset(name);
    return job;
  }

  void build_shim() {
    Job job = make_job("src/cuda", {});
    // The shim's makefile links libcuda, and a machine with no driver has only the toolkit's stub of that.
    if (const CudaToolkit* toolkit = tree_.cuda(); toolkit != nullptr && !toolkit->stubs.empty()) {
      Strings folders = job.environment.folders("LIBRARY_PATH");
      folders.push_back(toolkit->stubs);
      job.environment.set("LIBRARY_PATH", join(folders, ":"));
    }
    folder_.run_all({job});
  }

  void build_leaf(const std::string& leaf, const std::string& settings) {
    const std::string folder = join_path(leaf, tree_.arch());
    fs::create_directories(join_path(work_, folder));
    fs::create_symlink("../../../makes/Make." + base_name(leaf), sformat("{}/{}/Makefile", work_, folder));
    write_file(sformat("{}/{}/Make.inc", work_, folder), settings);
    // TOPdir names the real tree, so that a path such as $(TOPdir)/../openblas still leads to its file.
    Strings variables{"arch=" + tree_.arch()};
    append(variables, mended_.replay->options().overrides);
    variables.push_back("TOPdir=" +
                        (can_be_topdir(tree_.top()) ? tree_.top() : join_path("../../..", kLinkToTree)));
    folder_.run_all({make_job(folder, variables)});
  }

  BuildFolder& folder_;
  const std::string& work_;
  const Mended& mended_;
  TreeBuild& tree_;
  Root& root_;
};

}  // namespace

Products build_tree(BuildFolder& folder, const std::string& work, const Mended& mended) {
  return TreeBuilder(folder, work, mended).build();
}

}  // namespace tool
