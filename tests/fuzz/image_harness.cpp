// A packed image of any format, through the whole gate. All that it writes goes into scratch folders.
#include <fstream>
#include <numeric>

#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "rules/image/check_image.h"
#include "tests/fuzz/harness.h"

namespace tests {
namespace {

using namespace linkcheck;

/// Otherwise nearly every change to a tar header would be refused for its checksum alone.
std::string with_tar_checksums(std::string bytes) {
  constexpr std::size_t kBlock = 512;
  constexpr std::size_t kMagicOffset = 257;
  constexpr std::size_t kChecksumOffset = 148;
  for (std::size_t at = 0; at + kBlock <= bytes.size(); at += kBlock) {
    if (bytes.compare(at + kMagicOffset, 5, "ustar") != 0) continue;
    bytes.replace(at + kChecksumOffset, 8, 8, ' ');
    const auto* header = reinterpret_cast<const unsigned char*>(bytes.data() + at);
    bytes.replace(at + kChecksumOffset, 6, sformat("{:06o}", std::accumulate(header, header + kBlock, 0)));
  }
  return bytes;
}

}  // namespace

bool try_image(std::string_view bytes) {
  static const ScratchFolder folder;
  const ImageRequest request{.path = folder.path() + "/image", .most_bytes = 8 << 20, .most_entries = 5000};
  std::ofstream(request.path) << with_tar_checksums(std::string(bytes));
  try {
    const Image image = open_image(request);
    for (const ElfFile& file : image.elf_files) {
      require(image.make_root()->entry(file.path).type != FileType::Folder, "a listed file is no folder");
    }
    if (!image.elf_files.empty()) {
      rules::check_image(image, {}, {.gpus = {90}, .driver = "535"}, request.progress);
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tests
