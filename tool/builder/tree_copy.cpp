#include "tool/builder/tree_copy.h"

#include <unistd.h>

#include <array>
#include <filesystem>

#include "linkcheck/support/path.h"

namespace tool {
namespace {

namespace fs = std::filesystem;

/// A larger file is no source, so nothing will edit it.
constexpr std::uintmax_t kLargestCopy = 1 << 20;

/// Options that are followed by a path in the same word.
constexpr std::array kPathOptions{"-I", "-L", "-o"};

}  // namespace

TreeCopy::TreeCopy(TreeBuild& tree, const Subject& subject, const std::string& work)
    : tree_(tree), subject_(subject), copy_(work + "/tree"), outside_(work + "/outside") {
  for (const MakeStep& step : tree.make()->steps) {
    involve(step.command.folder);
    if (!step.output.empty())
      involve(step.kind == MakeStep::Kind::MakeFolder ? step.output : folder_of(step.output));
    if (step.kind != MakeStep::Kind::MakeFolder) outputs_.insert(step.output);
  }
  for (const SourceEdit& edit : subject.source_edits) involve(folder_of(edit.file));
  involve(tree.top());
  // A step that we do not understand may write anywhere in the tree.
  if (std::ranges::any_of(tree.make()->steps,
                          [](const MakeStep& step) { return step.kind == MakeStep::Kind::Other; }))
    involve_all_below(tree.top());
  for (const std::string& folder : involved_) fs::create_directories(path_of(folder));
  for (const std::string& folder : involved_) {
    if (is_inside(folder, tree.top())) copy_folder(folder);
  }
}

void TreeCopy::involve(const std::string& folder) {
  if (involved_.insert(folder).second && is_inside(folder_of(folder), tree_.top()))
    involve(folder_of(folder));
}

void TreeCopy::involve_all_below(const std::string& folder) {
  involve(folder);
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const bool is_ours = is_inside(copy_, entry.path().string());
    if (entry.is_directory() && !entry.is_symlink() && !is_ours &&
        !base_name(entry.path().string()).starts_with('.'))
      involve_all_below(entry.path());
  }
}

void TreeCopy::copy_folder(const std::string& folder) const {
  std::error_code yet_to_be_made;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, yet_to_be_made)) {
    const std::string path = entry.path();
    const std::string copy = join_path(path_of(folder), base_name(path));
    if (involved_.contains(path) || outputs_.contains(path)) continue;
    if (entry.is_symlink() || !entry.is_regular_file() || entry.file_size() > kLargestCopy ||
        access(path.c_str(), R_OK) != 0) {
      fs::create_symlink(entry.is_symlink() ? path_of(tree_.planned_root().resolve(path).path) : path, copy);
      continue;
    }
    const SourceFile* mended =
        find_first(subject_.sources.files(), [&](const SourceFile& file) { return file.path == path; });
    create_file(copy, mended != nullptr ? mended->text
                                        : with_source_edits(read_file(path), path, subject_.source_edits));
    fs::permissions(copy, entry.status().permissions() | fs::perms::owner_write);
  }
}

std::string TreeCopy::path_of(const std::string& path) const {
  if (is_inside(path, tree_.top())) {
    const bool is_copied =
        involved_.contains(path) || (involved_.contains(folder_of(path)) && !fs::is_directory(path));
    return is_copied ? copy_ + path.substr(tree_.top().size()) : path;
  }
  return involved_.contains(path) || outputs_.contains(path) ? outside_ + path : path;
}

std::string TreeCopy::original_of(const std::string& path) const {
  std::string real = fs::weakly_canonical(path);
  const std::string copy = fs::canonical(copy_);
  return is_inside(real, copy) ? tree_.top() + real.substr(copy.size()) : real;
}

/// A path in the copy is given from the step's folder, so that it stays as plain as make's own.
std::string TreeCopy::redirect(const std::string& word, const std::string& folder) const {
  const Resolved found = tree_.planned_root().resolve(join_path(folder, word));
  // A library that the user has keeps its own path, which the program may record.
  const bool is_users_library = matches_any("*.so *.so.*", word) && !outputs_.contains(found.path);
  if (!found || (word.starts_with('/') && (is_users_library || path_of(found.path) == found.path)))
    return word;
  const std::string path = is_users_library ? found.path : path_of(found.path);
  return path == found.path ? path : fs::path(path).lexically_relative(path_of(folder)).string();
}

Strings TreeCopy::words_of(const MakeStep& step) const {
  const std::string& folder = step.command.folder;
  Strings words = step.command.words();
  if (step.kind == MakeStep::Kind::Other) {
    for (std::string& word : words) word = replace_all(word, tree_.top(), copy_);
    return words;
  }
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::string& word = words[index];
    const char* const* option = find_first(
        kPathOptions, [&](const char* prefix) { return word.size() > 2 && word.starts_with(prefix); });
    const bool is_run_path = index > 1 && (words[index - 1] == "-rpath" || words[index - 2] == "-rpath");
    if (option != nullptr) {
      word = *option + redirect(word.substr(2), folder);
    } else if (index > 0 && !word.starts_with('-') && !is_run_path) {
      word = redirect(word, folder);
    }
  }
  if (words[0].contains('/'))
    words[0] = words[0].starts_with('/') ? words[0] : tidy_path(join_path(folder, words[0]));
  return words;
}

}  // namespace tool
