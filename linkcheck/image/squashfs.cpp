#include "linkcheck/image/squashfs.h"

#include <climits>

#include "linkcheck/image/parallel.h"

// Last, since its config.h redefines feature macros.
#undef _POSIX_C_SOURCE
extern "C" {
#include <squashfuse/squashfuse.h>
}

namespace linkcheck {
namespace {

/// It caches blocks without locks, so each thread opens its own.
class FileSystem {
 public:
  explicit FileSystem(const Slice& slice) : slice_(slice), file_(slice.open()) {
    const sqfs_err status = sqfs_init(&system_, file_.get(), slice.offset);
    if (status == SQFS_BADCOMP) slice.fail("its compression is not supported");
    if (status == SQFS_BADVERSION) slice.fail("its squashfs version is not supported");
    check(status);
    owner_.reset(&system_);
    if (system_.sb.bytes_used > slice.size) slice.fail("it is truncated");
    if (system_.sb.block_size == 0 || system_.sb.block_size > SQUASHFS_FILE_MAX_SIZE) check(SQFS_ERR);
  }

  /// Every member, and beside it its inode.
  void list(Spool& spool, Members& members, std::vector<sqfs_inode_id>& inodes) {
    sqfs_traverse walk{};
    check(sqfs_traverse_open(&walk, &system_, sqfs_inode_root(&system_)));
    const std::unique_ptr<sqfs_traverse, void (*)(sqfs_traverse*)> closer(&walk, sqfs_traverse_close);
    sqfs_err status = SQFS_OK;
    while (sqfs_traverse_next(&walk, &status)) {
      if (walk.dir_end) continue;
      sqfs_inode inode = inode_at(walk.entry.inode);
      Item item = item_with_mode(inode.base.mode);
      spool.count_entry(item.type == FileType::File ? inode.xtra.reg.file_size : 0);
      if (item.type == FileType::Link) item.link_target = link_target(inode);
      members.push_back({path_in_image(walk.path), std::move(item)});
      inodes.push_back(walk.entry.inode);
    }
    check(status);
  }

  void take_contents(sqfs_inode_id id, Member& member, Spool& spool) {
    sqfs_inode inode = inode_at(id);
    const std::uint64_t size = inode.xtra.reg.file_size;
    buffer_.resize(system_.sb.block_size);
    std::uint64_t position = 0;
    const auto next_bytes = [&] {
      auto count = static_cast<sqfs_off_t>(std::min<std::uint64_t>(buffer_.size(), size - position));
      if (count > 0)
        check(sqfs_read_range(&system_, &inode, static_cast<sqfs_off_t>(position), &count, buffer_.data()));
      position += static_cast<std::uint64_t>(count);
      return std::string_view(buffer_.data(), static_cast<std::size_t>(count));
    };
    spool.take(member.path, size, next_bytes, member.item);
  }

 private:
  void check(sqfs_err status) const {
    if (status != SQFS_OK) slice_.fail("its squashfs is truncated or damaged");
  }

  sqfs_inode inode_at(sqfs_inode_id id) {
    sqfs_inode inode{};
    check(sqfs_inode_get(&system_, &inode, id));
    return inode;
  }

  std::string link_target(sqfs_inode& inode) {
    buffer_.resize(PATH_MAX);
    std::size_t size = buffer_.size();
    check(sqfs_readlink(&system_, &inode, buffer_.data(), &size));
    return buffer_.data();
  }

  const Slice& slice_;
  Descriptor file_;
  sqfs system_{};
  std::unique_ptr<sqfs, void (*)(sqfs*)> owner_{nullptr, sqfs_destroy};
  std::vector<char> buffer_;
};

}  // namespace

bool is_squashfs(const Slice& file) { return file.read(0, 4) == "hsqs"; }

Members read_squashfs(const Slice& file, Spool& spool) {
  Members members;
  std::vector<sqfs_inode_id> inodes;
  FileSystem(file).list(spool, members, inodes);
  // Neighbours share compressed blocks, so a thread takes a run of them.
  constexpr std::size_t kRun = 64;
  std::vector<std::optional<FileSystem>> systems(worker_count());
  in_parallel((members.size() + kRun - 1) / kRun, [&](std::size_t run, std::size_t worker) {
    if (!systems[worker]) systems[worker].emplace(file);
    for (std::size_t index = run * kRun; index < std::min(members.size(), (run + 1) * kRun); ++index) {
      if (members[index].item.type == FileType::File)
        systems[worker]->take_contents(inodes[index], members[index], spool);
    }
  });
  return members;
}

}  // namespace linkcheck
