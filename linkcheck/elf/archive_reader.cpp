// An `ar` file, thick or thin.
#include <llvm/Object/Archive.h>

#include <unordered_map>

#include "linkcheck/elf/elf_base.h"

namespace linkcheck {
namespace {

using LlvmArchive = llvm::object::Archive;

class ArchiveFile : public Archive {
 public:
  ArchiveFile(std::string_view bytes, ThinMemberSource thin_members)
      : file_(take(LlvmArchive::create(llvm::MemoryBufferRef({bytes.data(), bytes.size()}, "")))),
        thin_members_(std::move(thin_members)) {
    if (file_->kind() != LlvmArchive::K_GNU && file_->kind() != LlvmArchive::K_GNU64) {
      throw Damaged("it is an archive for another operating system");
    }
    has_index = file_->hasSymbolTable() || file_->isEmpty();
    if (file_->hasSymbolTable()) {
      read_index();
    } else {
      owners_ = index_members();
    }
  }

  const ArchiveMember& member_at(std::uint32_t index_position) const override {
    if (!owners_.empty()) return *owners_[index_position];
    try {
      // A GNU index finds the member from the symbol's number alone.
      return read_member(take(LlvmArchive::Symbol(file_.get(), index_position, 0).getMember()));
    } catch (const Damaged& damage) {
      lost_member_.problem = sformat("the archive is truncated or corrupt ({})", damage.what());
      return lost_member_;
    }
  }

  const ArchiveMember* first_member() const override {
    const std::vector<const ArchiveMember*> first = read_members(1);
    return first.empty() ? nullptr : first.front();
  }

  std::vector<const ArchiveMember*> members() const final { return read_members(SIZE_MAX); }

 private:
  /// LLVM's own iterator trusts the count and the final NUL, so the names are split here.
  void read_index() {
    std::string_view table = to_view(file_->getSymbolTable());
    const std::size_t word = file_->kind() == LlvmArchive::K_GNU64 ? 8 : 4;
    if (table.size() < word || file_->getNumberOfSymbols() >= table.size() / word) {
      throw Damaged("its index is invalid");
    }
    std::vector<std::string_view> names(file_->getNumberOfSymbols());
    table.remove_prefix((names.size() + 1) * word);
    for (std::string_view& name : names) {
      const std::size_t end = table.find('\0');
      if (end == std::string_view::npos) throw Damaged("its index is invalid");
      name = table.substr(0, end);
      table.remove_prefix(end + 1);
    }
    check_offsets(names.size(), word);
    set_index(std::move(names));
  }

  /// A truncated archive keeps its index, which then points past the end.
  void check_offsets(std::size_t count, std::size_t word) const {
    const char* offsets = file_->getSymbolTable().data() + word;
    constexpr std::size_t kMemberHeaderSize = 60;
    for (std::size_t i = 0; i < count; ++i) {
      const char* field = offsets + i * word;
      const std::uint64_t offset =
          word == 8 ? llvm::support::endian::read64be(field) : llvm::support::endian::read32be(field);
      if (offset > file_->getData().size() - kMemberHeaderSize) {
        throw Damaged("it is truncated: its index names members past its end");
      }
    }
  }

  std::vector<const ArchiveMember*> read_members(std::size_t limit) const {
    std::vector<const ArchiveMember*> found;
    llvm::Error error = llvm::Error::success();
    for (const LlvmArchive::Child& child : file_->children(error)) {
      found.push_back(&read_member(child));
      if (found.size() == limit) break;
    }
    if (error) {
      lost_member_.problem =
          sformat("the archive is truncated or corrupt ({})", llvm::toString(std::move(error)));
      found.push_back(&lost_member_);
    }
    return found;
  }

  const ArchiveMember& read_member(const LlvmArchive::Child& child) const {
    const auto [slot, is_new] = members_.try_emplace(child.getChildOffset());
    ArchiveMember& member = slot->second;
    if (!is_new) return member;
    try {
      member.name = take(child.getName()).str();
      std::shared_ptr<Binary> binary =
          read_binary(file_->isThin() ? thin_bytes(member.name) : thick_bytes(child));
      if (binary->kind != BinaryKind::Object) throw Damaged("it is not an object");
      member.binary = std::move(binary);
    } catch (const Damaged& damage) {
      member.problem = damage.what();
    }
    return member;
  }

  std::string_view thick_bytes(const LlvmArchive::Child& child) const {
    const std::string_view bytes = to_view(take(child.getBuffer()));
    if (bytes.data() + bytes.size() > file_->getData().end()) throw Damaged("the archive ends inside it");
    return bytes;
  }

  std::string_view thin_bytes(const std::string& name) const {
    const std::optional<std::string_view> bytes = thin_members_(name);
    if (!bytes) throw Damaged("the archive is thin, and this file is gone");
    return *bytes;
  }

  std::unique_ptr<LlvmArchive> file_;
  ThinMemberSource thin_members_;
  std::vector<const ArchiveMember*> owners_;
  mutable std::unordered_map<std::uint64_t, ArchiveMember> members_;
  mutable ArchiveMember lost_member_;
};

}  // namespace

std::shared_ptr<Archive> read_archive(std::string_view bytes, ThinMemberSource thin_members) {
  return std::make_shared<ArchiveFile>(bytes, std::move(thin_members));
}

}  // namespace linkcheck
