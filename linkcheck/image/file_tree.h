// An image's files, held in memory. Names from an archive only ever become keys here, never paths on disk.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "linkcheck/image/spool.h"

namespace linkcheck {

struct Item {
  FileType type = FileType::Folder;
  unsigned mode = kUsualMode;
  std::optional<Target> elf;  ///< Set for a program or shared library.
  Spool::Number contents = Spool::kEmpty;
  std::string link_target;
};

/// From the type and permission bits of `stat`.
Item item_with_mode(unsigned mode);

/// One entry of an archive.
struct Member {
  std::string path;  ///< From path_in_image().
  Item item;
  bool hard_link = false;  ///< To `item.link_target`.
};
using Members = std::deque<Member>;

/// An absolute path with no dots; `..` stops at the root.
std::string path_in_image(std::string_view name);

class FileTree {
 public:
  explicit FileTree(Spool& spool) : spool_(spool) {}

  void add_all(Members members);
  /// As add_all(), after the layer's whiteouts have removed what they name from the layers below.
  void add_layer(Members members);

  const std::map<std::string, Item>& items() const { return items_; }
  const Spool& spool() const { return spool_; }

 private:
  void add(Member member);
  std::string make_folder(const std::string& path);
  void remove_below(const std::string& folder);

  Spool& spool_;
  /// Every folder above an item is an item too, apart from the root.
  std::map<std::string, Item> items_;
};

class TreeRoot : public Root {
 public:
  explicit TreeRoot(const FileTree& tree) : tree_(tree) {}

  Entry entry(const std::string& path) override;
  Strings children(const std::string& folder) override;
  std::string host_path(const std::string& path) override;

 private:
  const FileTree& tree_;
};

struct Unpacked {
  explicit Unpacked(const ImageRequest& request) : spool(request), tree(spool) {}

  Spool spool;
  FileTree tree;
};

}  // namespace linkcheck
