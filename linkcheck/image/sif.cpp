// Apptainer's SIF: a header, then a table that describes each object in the file. All is little-endian.
#include "linkcheck/image/squashfs.h"
#include "linkcheck/support/bytes.h"

namespace linkcheck {
namespace {

struct Field {
  std::size_t offset;
  std::size_t size;
};

constexpr std::size_t kMagicOffset = 32;
constexpr std::string_view kMagic = "SIF_MAGIC";
constexpr std::size_t kHeaderSize = 128;
constexpr Field kObjectCount{88, 8}, kTableOffset{96, 8};

constexpr std::size_t kDescriptorSize = 585;
constexpr Field kObjectType{0, 4}, kInUse{4, 1}, kObjectOffset{17, 8}, kObjectSize{25, 8},
    kPartitionRole{205, 4};
constexpr std::uint64_t kPartition = 0x4004;
constexpr std::uint64_t kRootRole = 2;
constexpr std::uint64_t kOverlayRole = 4;
constexpr std::uint64_t kMostObjects = 1 << 16;

std::uint64_t number(std::string_view record, Field field) {
  return little_endian(record, field.offset, field.size);
}

std::string record_at(const Slice& file, std::uint64_t offset, std::size_t size) {
  return file.part(offset, size).read(0, size);
}

}  // namespace

bool is_sif(const Slice& file) { return file.read(kMagicOffset, kMagic.size()) == kMagic; }

Slice root_partition_of_sif(const Slice& file) {
  const std::string header = record_at(file, 0, kHeaderSize);
  if (number(header, kObjectCount) > kMostObjects) file.fail("its SIF header is damaged");
  std::optional<Slice> root;
  for (std::uint64_t index = 0; index < number(header, kObjectCount); ++index) {
    const std::string object =
        record_at(file, number(header, kTableOffset) + index * kDescriptorSize, kDescriptorSize);
    if (number(object, kInUse) == 0 || number(object, kObjectType) != kPartition) continue;
    if (number(object, kPartitionRole) == kOverlayRole) {
      file.fail("it has an overlay partition; check the folder that `apptainer build --sandbox` makes of it");
    }
    if (number(object, kPartitionRole) == kRootRole) {
      root = file.part(number(object, kObjectOffset), number(object, kObjectSize));
    }
  }
  if (!root) file.fail("it has no root partition");
  if (!is_squashfs(*root)) file.fail("its root partition is encrypted, or is not squashfs");
  return *root;
}

}  // namespace linkcheck
