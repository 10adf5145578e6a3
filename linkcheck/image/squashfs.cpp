// libsquashfuse trusts an image's offsets and lengths, and its traversal and range reading crash on damaged
// ones. So only its lower layer is used, and each offset is checked before it is handed over.
#include "linkcheck/image/squashfs.h"

#include <sys/stat.h>

#include <climits>
#include <set>

#include "linkcheck/image/lzo.h"
#include "linkcheck/support/parallel.h"

// Last, since its config.h redefines feature macros.
#undef _POSIX_C_SOURCE
extern "C" {
#include <squashfuse/squashfuse.h>
}

/// libsquashfuse calls this function of liblzo2, which is not linked.
extern "C" int lzo1x_decompress_safe(const unsigned char* input, unsigned long input_size,
                                     unsigned char* output, unsigned long* output_size, void* /*workspace*/) {
  const std::optional<std::size_t> written =
      linkcheck::unpack_lzo({input, input_size}, {output, *output_size});
  *output_size = written.value_or(0);
  return written ? 0 : -1;
}

namespace linkcheck {
namespace {

/// What the format's length field allows, though a sound image stays within 256.
constexpr std::size_t kLongestStoredName = 1 << 16;

struct DisposeBlock {
  void operator()(sqfs_block* block) const { sqfs_block_dispose(block); }
};
using Block = std::unique_ptr<sqfs_block, DisposeBlock>;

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
    require(system_.sb.block_size > 0 && system_.sb.block_size <= SQUASHFS_FILE_MAX_SIZE);
  }

  /// Every member, and beside it its inode.
  void list(Spool& spool, Members& members, std::vector<sqfs_inode_id>& inodes) {
    std::vector<char> name(kLongestStoredName + 1);
    std::set<sqfs_inode_id> seen;
    std::vector<std::pair<std::string, sqfs_inode_id>> folders{{"", sqfs_inode_root(&system_)}};
    while (!folders.empty()) {
      const auto [path, id] = std::move(folders.back());
      folders.pop_back();
      require(seen.insert(id).second);
      sqfs_dir folder = open_folder(id);
      sqfs_dir_entry entry{};
      sqfs_dentry_init(&entry, name.data());
      sqfs_err status = SQFS_OK;
      while (sqfs_dir_next(&system_, &folder, &entry, &status)) {
        sqfs_inode inode = inode_at(entry.inode);
        Member member{path_in_image(path + '/' + std::string(name.data(), entry.name_size)),
                      item_with_mode(inode.base.mode)};
        spool.count_entry(member.item.type == FileType::File ? inode.xtra.reg.file_size : 0);
        if (member.item.type == FileType::Link) member.item.link_target = link_target(inode);
        if (member.item.type == FileType::Folder) folders.emplace_back(member.path, entry.inode);
        members.push_back(std::move(member));
        inodes.push_back(entry.inode);
      }
      check(status);
    }
  }

  void take_contents(sqfs_inode_id id, Member& member, Spool& spool) {
    sqfs_inode inode = inode_at(id);
    sqfs_blocklist blocks{};
    sqfs_blocklist_init(&system_, &inode, &blocks);
    std::uint64_t left = inode.xtra.reg.file_size;
    const auto next_bytes = [&] {
      if (left == 0) return std::string_view();
      const std::string_view bytes = blocks.remain > 0 ? next_block(blocks) : tail_of(inode);
      const std::size_t count = std::min<std::uint64_t>(left, system_.sb.block_size);
      require(bytes.size() >= count);
      left -= count;
      return bytes.substr(0, count);
    };
    spool.take(member.path, left, next_bytes, member.item);
  }

 private:
  void require(bool sound) const {
    if (!sound) slice_.fail("its squashfs is truncated or damaged");
  }
  void check(sqfs_err status) const { require(status == SQFS_OK); }

  void check_cursor(const sqfs_md_cursor& cursor) {
    const auto [size, is_new] = metadata_sizes_.try_emplace(cursor.block);
    if (is_new) {
      sqfs_block* block = nullptr;
      std::size_t stored = 0;
      check(sqfs_md_block_read(&system_, cursor.block, &stored, &block));
      size->second = Block(block)->size;
    }
    require(cursor.block > 0 && cursor.offset <= size->second);  // To its cache, 0 means an empty slot.
  }

  sqfs_inode inode_at(sqfs_inode_id id) {
    sqfs_md_cursor cursor{};
    sqfs_md_cursor_inode(&cursor, id, static_cast<sqfs_off_t>(system_.sb.inode_table_start));
    check_cursor(cursor);
    sqfs_inode inode{};
    check(sqfs_inode_get(&system_, &inode, id));
    // Both the mode and the type say which kind of file it is.
    require((inode.base.mode & S_IFMT) == sqfs_mode(inode.base.inode_type));
    return inode;
  }

  sqfs_dir open_folder(sqfs_inode_id id) {
    sqfs_inode inode = inode_at(id);
    sqfs_dir folder{};
    check(sqfs_dir_open(&system_, &inode, &folder, 0));
    if (folder.total > 0) check_cursor(folder.cur);
    return folder;
  }

  std::string_view read_block(std::uint64_t position, std::uint32_t header, Block& into) {
    if (!into) {
      // It allocates whatever length the header gives.
      require((header & ~std::uint32_t{SQUASHFS_COMPRESSED_BIT_BLOCK}) <= system_.sb.block_size);
      sqfs_block* block = nullptr;
      check(sqfs_data_block_read(&system_, static_cast<sqfs_off_t>(position), header, &block));
      into.reset(block);
    }
    return {static_cast<const char*>(into->data), into->size};
  }

  std::string_view next_block(sqfs_blocklist& blocks) {
    check(sqfs_blocklist_next(&blocks));
    if (blocks.input_size == 0) {  // A hole.
      buffer_.assign(system_.sb.block_size, '\0');
      return {buffer_.data(), buffer_.size()};
    }
    block_.reset();
    return read_block(blocks.block, blocks.header, block_);
  }

  /// The ends of several files share one block.
  std::string_view tail_of(const sqfs_inode& inode) {
    constexpr std::size_t kFragmentsKept = 8;
    const auto& file = inode.xtra.reg;
    require(file.frag_idx < system_.sb.fragments);
    squashfs_fragment_entry fragment{};
    const std::size_t place = file.frag_idx * sizeof fragment;
    check_cursor({static_cast<sqfs_off_t>(system_.frag_table.blocks[place / SQUASHFS_METADATA_SIZE]),
                  place % SQUASHFS_METADATA_SIZE + sizeof fragment});
    check(sqfs_frag_entry(&system_, &fragment, file.frag_idx));
    if (fragments_.size() > kFragmentsKept) fragments_.clear();
    const std::string_view bytes = read_block(fragment.start_block, fragment.size, fragments_[file.frag_idx]);
    require(file.frag_off <= bytes.size());
    return bytes.substr(file.frag_off);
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
  /// sqfs_destroy forgets this one.
  std::unique_ptr<sqfs_table, void (*)(sqfs_table*)> attributes_{&system_.xattr_table, sqfs_table_destroy};
  std::vector<char> buffer_;
  Block block_;
  std::map<std::uint32_t, Block> fragments_;
  std::map<sqfs_off_t, std::size_t> metadata_sizes_;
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
      if (members[index].item.type == FileType::File) {
        systems[worker]->take_contents(inodes[index], members[index], spool);
      }
    }
  });
  return members;
}

}  // namespace linkcheck
