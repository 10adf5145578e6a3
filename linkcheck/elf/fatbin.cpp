#include "linkcheck/elf/fatbin.h"

#include "linkcheck/support/bytes.h"

namespace linkcheck {
namespace {

constexpr std::uint32_t kContainerMagic = 0xBA55ED50;
constexpr std::size_t kContainerHeaderSize = 16;
constexpr std::size_t kEntryHeaderSize = 48;
constexpr std::size_t kContainerAlignment = 8;
constexpr std::uint64_t kDenseFlag = 0x8000;
constexpr std::uint64_t kExactFlag = 0x100000;
constexpr std::uint64_t kFamilyFlag = 0x200000;
enum EntryKind { kPtx = 1, kCubin = 2 };

std::vector<GpuCode> read_entries(std::string_view entries) {
  std::vector<GpuCode> versions;
  while (entries.size() >= kEntryHeaderSize) {
    const std::uint64_t kind = little_endian(entries, 0, 2);
    const std::uint64_t header_size = little_endian(entries, 4, 4);
    const std::uint64_t payload_size = little_endian(entries, 8, 8);
    const std::uint64_t flags = little_endian(entries, 40, 8);
    if (header_size < kEntryHeaderSize || header_size > entries.size() ||
        payload_size > entries.size() - header_size) {
      break;
    }
    GpuCode& code = versions.emplace_back();
    code.form = kind == kPtx     ? GpuCode::Form::Ptx
                : kind == kCubin ? GpuCode::Form::Cubin
                                 : GpuCode::Form::LtoIr;
    code.sm = static_cast<int>(little_endian(entries, 28, 2));
    if ((flags & kFamilyFlag) != 0) code.reach = GpuCode::Reach::Family;
    if ((flags & kExactFlag) != 0) code.reach = GpuCode::Reach::Exact;
    code.dense = (flags & kDenseFlag) != 0;
    if (kind == kPtx) {
      code.ptx_version = static_cast<int>(10 * little_endian(entries, 26, 2) + little_endian(entries, 24, 2));
    }
    entries.remove_prefix(header_size + payload_size);
  }
  return versions;
}

}  // namespace

bool GpuCode::runs_on(int gpu_sm) const {
  if (reach == Reach::Exact) return gpu_sm == sm;
  const bool same_family = gpu_sm / 10 == sm / 10;
  return gpu_sm >= sm && (same_family || (form != Form::Cubin && reach == Reach::Portable));
}

std::string GpuCode::name() const {
  return sformat("{}_{}{}",
                 form == Form::Cubin ? "sm"
                 : form == Form::Ptx ? "compute"
                                     : "lto",
                 sm,
                 reach == Reach::Exact    ? "a"
                 : reach == Reach::Family ? "f"
                                          : "");
}

void for_each_gpu_container(const Binary& binary,
                            const std::function<bool(const std::vector<GpuCode>&)>& visit) {
  std::string_view rest = binary.section_bytes(".nv_fatbin");
  if (rest.empty()) rest = binary.section_bytes("__nv_relfatbin");
  while (rest.size() >= kContainerHeaderSize) {
    if (little_endian(rest, 0, kContainerAlignment) == 0) {  // Padding.
      rest.remove_prefix(kContainerAlignment);
      continue;
    }
    const std::uint64_t size = little_endian(rest, 8, 8);
    if (little_endian(rest, 0, 4) != kContainerMagic || size > rest.size() - kContainerHeaderSize) return;
    const std::vector<GpuCode> versions = read_entries(rest.substr(kContainerHeaderSize, size));
    if (!versions.empty() && !visit(versions)) return;
    rest.remove_prefix(kContainerHeaderSize + size);
  }
}

}  // namespace linkcheck
