// The files under one root, each read once and recognised by its contents.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "linkcheck/elf/archive.h"
#include "linkcheck/elf/binary.h"
#include "linkcheck/fs/mapped_file.h"
#include "linkcheck/fs/root.h"

namespace linkcheck {

struct File {
  enum class Kind { Missing, Dangling, Folder, Empty, Damaged, Other, Binary, Archive };

  Kind kind = Kind::Missing;
  std::string real_path;
  std::string problem;  ///< Why it is no use as a binary, as a clause: "it is empty".
  Target target;        ///< Known even for a damaged ELF file, if its header is whole.
  std::string_view bytes;
  std::shared_ptr<const Binary> binary;
  std::shared_ptr<const Archive> archive;
  bool planned = false;  ///< Stands in for a file that a build has yet to make.
  std::unique_ptr<MappedFile> mapping;

  bool exists() const { return kind != Kind::Missing && kind != Kind::Dangling; }
  bool is_shared_library() const { return binary && binary->kind == BinaryKind::SharedLibrary; }
  bool defines(std::string_view symbol) const;
  /// For an archive, that of its first member.
  Target content_target() const;
};

class FileSet {
 public:
  explicit FileSet(Root& root) : root_(root) {}
  /// The files of `base`, to which stand-ins can be added without changing it.
  explicit FileSet(FileSet* base);

  Root& root() const { return root_; }
  /// The result lives as long as this set.
  const File& open(std::string_view path);

  /// What open() gives for a name that leads nowhere.
  static const File& missing();

  void plan_folder(const std::string& path);
  void plan_link(const std::string& path, const std::string& target);
  /// A file whose contents are not known. It is newer than all others.
  void plan_unknown(const std::string& path) { plan_file(path).kind = File::Kind::Other; }
  void plan(const std::string& path, std::shared_ptr<const Binary> binary);
  void plan(const std::string& path, std::shared_ptr<const Archive> archive);

 private:
  const File& open(const Resolved& found);
  void read(File& file);
  File& plan_file(const std::string& path);

  FileSet* base_ = nullptr;
  std::unique_ptr<PlannedRoot> planned_root_;
  Root& root_;
  std::unordered_map<std::string, File> files_;
  std::int64_t planned_time_ = INT64_MAX / 2;
};

}  // namespace linkcheck
