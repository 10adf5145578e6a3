// A copy of a user's tree that a build can write in, so that nothing is written in the tree itself.
#pragma once

#include <set>

#include "linkcheck/subject/tree_build.h"

namespace tool {

using namespace linkcheck;

class TreeCopy {
 public:
  /// Makes the copy in the empty folder `work`, with the subject's edits and without the products of
  /// earlier builds. Only the folders that a step uses are copied, and the rest are reached through links.
  TreeCopy(TreeBuild& tree, const Subject& subject, const std::string& work);

  /// Where the build finds or puts a file or folder, given its resolved path in the plan.
  std::string path_of(const std::string& path) const;
  /// The user's file that a path in the copy stands for.
  std::string original_of(const std::string& path) const;
  /// The words of a step, for running in path_of() its folder.
  Strings words_of(const MakeStep& step) const;

 private:
  void involve(const std::string& folder);
  void involve_all_below(const std::string& folder);
  void copy_folder(const std::string& folder) const;
  std::string redirect(const std::string& word, const std::string& folder) const;

  TreeBuild& tree_;
  const Subject& subject_;
  std::string copy_;
  std::string outside_;  ///< Takes what make would write outside the tree.
  std::set<std::string> involved_;
  std::set<std::string> outputs_;
};

}  // namespace tool
