// A user's tree is built in a likeness made of links, by its own leaf makefiles. Its top-level make is not
// used: that races under -j, ignores errors, keeps stale links, and overwrites HPL.dat.
#include <filesystem>

#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/subject/tree_build.h"
#include "tool/build/builders.h"
#include "tool/build/tree_steps.h"

namespace tool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLinkToTree = "hpl-doctor-tree";

/// Has each `include` of a file of this name read another. Returns how many did.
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
  TreeBuilder(Workshop& workshop, const std::string& work, const Mended& mended)
      : workshop_(workshop),
        work_(work),
        mended_(mended),
        tree_(*mended.replay->tree()),
        root_(mended.replay->machine().root()) {}

  void build() {
    const Strings leaves = leaves_of(root_, tree_.top());
    if (!contains(leaves, "testing/ptest"))
      throw Error(sformat("the tree in {} is incomplete: it has no makes/Make.ptest", tree_.top()));
    link_sources();
    apply_source_edits();
    const std::string settings = make_settings();
    if (tree_.shim() != nullptr) build_shim();
    // One after another, since each adds to the one archive.
    for (const std::string& leaf : leaves) build_leaf(leaf, settings);
    if (tree_.shim() != nullptr) workshop_.install(in_work(tree_.shim()->path), tree_.shim()->soname);
    workshop_.install(work_ + "/bin/xhpl", "xhpl");
  }

 private:
  std::string in_work(const std::string& path) const { return work_ + path.substr(tree_.top().size()); }

  void link_sources() {
    for (const std::string& name : root_.list(tree_.top())) {
      if (!matches_any("src testing bin lib", name))
        fs::create_symlink(join_path(tree_.top(), name), join_path(work_, name));
    }
    for (const char* half : {"src", "testing"}) {
      for (const std::string& name : root_.list(join_path(tree_.top(), half))) {
        const std::string folder = join_path(half, name);
        if (root_.is_folder(join_path(tree_.top(), folder))) link_folder(folder);
      }
    }
    for (const char* name : {"bin", "lib"}) fs::create_directory(join_path(work_, name));
    fs::create_symlink(tree_.top(), join_path(work_, kLinkToTree));
  }

  void link_folder(const std::string& folder) {
    fs::create_directories(join_path(work_, folder));
    for (const std::string& name : root_.list(join_path(tree_.top(), folder))) {
      const std::string path = sformat("{}/{}/{}", tree_.top(), folder, name);
      const bool product = has_text(name, ".so") ||
                           (name.ends_with(".o") && root_.exists(path.substr(0, path.size() - 1) + "c"));
      if (root_.is_file(path) && !product) fs::create_symlink(path, in_work(path));
    }
  }

  void apply_source_edits() const {
    for (const Finding& finding : mended_.report.findings) {
      for (const SourceEdit& edit : finding.source_edits) {
        const std::string copy = in_work(edit.file);
        Strings lines = split(read_file(copy), '\n');
        std::string& line = lines.at(static_cast<std::size_t>(edit.line - 1));
        line = replace_all(line, edit.from, edit.to);
        fs::remove(copy);  // The link, so that the user's file is not written through it.
        write_file(copy, join(lines, "\n"));
      }
    }
  }

  /// The mended file. If a file that it includes was mended too, it includes copies.
  std::string mended_text() const {
    std::vector<SourceFile> files = mended_.replay->subject().sources.files();
    const auto changed = mended_.changed_files();
    if (changed.empty() || changed.back().first->path == files[0].path) return files[0].text;
    const auto copy = [](std::size_t index) { return sformat("included-{}.mk", index); };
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

  /// The mended file, with all that it writes sent to the work folder.
  std::string make_settings() const {
    std::string text = mended_text();
    if (tree_.shim() != nullptr) text = replace_all(text, "$(TOPdir)/src/cuda/lib", "../../../src/cuda/lib");
    text +=
        "\n\noverride BINdir = ../../../bin\noverride LIBdir = ../../../lib\noverride HPLlib = "
        "../../../lib/libhpl.a\n";
    if (tree_.shim() != nullptr)
      text += "override LINKFLAGS := -L../../../src/cuda -Xlinker -rpath -Xlinker '$$ORIGIN' $(LINKFLAGS)\n";
    return text;
  }

  Job make_job(const std::string& folder, const Strings& variables) const {
    const Options& options = mended_.replay->options();
    Job job{"building " + folder,
            {"make", sformat("-j{}", workshop_.jobs())},
            join_path(work_, folder),
            options.environment};
    append(job.words, variables);
    for (const char* name : {"MAKEFLAGS", "MAKELEVEL", "MFLAGS"}) job.environment.unset(name);
    return job;
  }

  void build_shim() {
    Job job = make_job("src/cuda", {});
    // Its makefile links libcuda, of which a machine with no driver has only the stub.
    if (const CudaToolkit* toolkit = tree_.cuda(); toolkit != nullptr && !toolkit->stubs.empty()) {
      Strings folders = job.environment.folders("LIBRARY_PATH");
      folders.push_back(toolkit->stubs);
      job.environment.set("LIBRARY_PATH", join(folders, ":"));
    }
    workshop_.run_all({job});
  }

  void build_leaf(const std::string& leaf, const std::string& settings) {
    const std::string folder = join_path(leaf, tree_.name());
    fs::create_directories(join_path(work_, folder));
    fs::create_symlink(sformat("{}/makes/Make.{}", tree_.top(), base_name(leaf)),
                       sformat("{}/{}/Makefile", work_, folder));
    write_file(sformat("{}/{}/Make.inc", work_, folder), settings);
    // The real tree, so that paths which start there and lead elsewhere still hold.
    Strings variables{"arch=" + tree_.name()};
    append(variables, mended_.replay->options().overrides);
    variables.push_back("TOPdir=" +
                        (can_be_topdir(tree_.top()) ? tree_.top() : join_path("../../..", kLinkToTree)));
    workshop_.run_all({make_job(folder, variables)});
  }

  Workshop& workshop_;
  const std::string& work_;
  const Mended& mended_;
  TreeBuild& tree_;
  Root& root_;
};

}  // namespace

void build_tree(Workshop& workshop, const std::string& work, const Mended& mended) {
  TreeBuilder(workshop, work, mended).build();
}

}  // namespace tool
