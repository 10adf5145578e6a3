#include "linkcheck/elf/file_set.h"

#include "linkcheck/elf/reader.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

bool File::defines(std::string_view symbol) const {
  if (archive) return archive->member_defining(symbol) != nullptr;
  return binary && binary->defines(symbol);
}

Target File::content_target() const {
  const ArchiveMember* first = archive ? archive->first_member() : nullptr;
  return first != nullptr && first->binary ? first->binary->target : target;
}

FileSet::FileSet(FileSet* base)
    : base_(base), planned_root_(std::make_unique<PlannedRoot>(base->root())), root_(*planned_root_) {}

const File& FileSet::missing() {
  static const File file{.problem = "it does not exist"};
  return file;
}

const File& FileSet::open(std::string_view path) {
  static const File dangling{.kind = File::Kind::Dangling,
                             .problem = "it is a symbolic link that leads nowhere"};
  const Resolved found = root_.resolve(path);
  if (!found) return found.dangling ? dangling : missing();
  return open(found);
}

const File& FileSet::open(const Resolved& found) {
  if (const auto known = files_.find(found.path); known != files_.end()) return known->second;
  if (base_ != nullptr) return base_->open(found);
  File& file = files_[found.path];
  file.real_path = found.path;
  if (found.entry.type == FileType::File) {
    read(file);
  } else {
    const bool folder = found.entry.type == FileType::Folder;
    file.kind = folder ? File::Kind::Folder : File::Kind::Damaged;
    file.problem = folder ? "it is a folder" : "it is not a regular file";
  }
  return file;
}

void FileSet::read(File& file) {
  file.mapping = std::make_unique<MappedFile>(root_.host_path(file.real_path));
  file.bytes = file.mapping->bytes();
  try {
    if (!file.mapping->problem().empty()) throw Damaged("it cannot be read: " + file.mapping->problem());
    if (is_archive(file.bytes)) {
      file.archive =
          read_archive(file.bytes, [this, folder = folder_of(file.real_path)](const std::string& name) {
            const File& member = open(join_path(folder, name));
            return member.exists() ? std::optional(member.bytes) : std::nullopt;
          });
      file.kind = File::Kind::Archive;
    } else if (file.bytes.starts_with(kElfMagic) || file.bytes.starts_with(kBitcodeMagic)) {
      if (file.bytes.starts_with(kElfMagic)) file.target = elf_target(file.bytes);
      file.binary = read_binary(file.bytes);
      file.target = file.binary->target;
      file.kind = File::Kind::Binary;
    } else {
      file.kind = file.bytes.empty() ? File::Kind::Empty : File::Kind::Other;
      file.problem = file.bytes.empty() ? "it is empty" : "it is not an ELF file";
    }
  } catch (const Damaged& damage) {
    file.kind = File::Kind::Damaged;
    file.problem = damage.what();
  }
}

void FileSet::plan_folder(const std::string& path) {
  if (!root_.exists(path)) planned_root_->plan(path, {.type = FileType::Folder});
}

void FileSet::plan_link(const std::string& path, const std::string& target) {
  planned_root_->plan(path, {.type = FileType::Link, .link_target = target});
}

File& FileSet::plan_file(const std::string& path) {
  const std::string real_path =
      planned_root_->plan(path, {.type = FileType::File, .modified = ++planned_time_});
  return files_[real_path] = {.real_path = real_path, .planned = true};
}

void FileSet::plan(const std::string& path, std::shared_ptr<const Binary> binary) {
  File& file = plan_file(path);
  file.kind = File::Kind::Binary;
  file.target = binary->target;
  file.binary = std::move(binary);
}

void FileSet::plan(const std::string& path, std::shared_ptr<const Archive> archive) {
  File& file = plan_file(path);
  file.kind = File::Kind::Archive;
  file.archive = std::move(archive);
}

}  // namespace linkcheck
