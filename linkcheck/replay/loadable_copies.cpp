#include "linkcheck/replay/loadable_copies.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

bool is_cuda_stub(const File& file) {
  // The driver's library is tens of megabytes, and talks to the kernel.
  constexpr std::size_t kLargestStub = std::size_t{2} << 20;
  return file.is_shared_library() && file.defines("cuInit") && file.bytes.size() < kLargestStub &&
         !file.binary->imports_any("ioctl dlopen");
}

Strings loadable_copies(Replay& replay, const std::string& name) {
  Strings copies;
  std::vector<const File*> seen;
  Strings folders = replay.run_time_folders();
  // The copy that was linked is the one that was meant.
  for (const LinkInput& input : replay.link() != nullptr ? replay.link()->inputs : std::vector<LinkInput>()) {
    if (!input.file->is_shared_library() || input.needed_name() != name) continue;
    for (const std::string& path :
         {input.file->real_path, tidy_path(join_path(replay.link()->folder, input.path))}) {
      if (is_inside(path, replay.sysroot()))
        folders.insert(folders.begin(), folder_of(path).substr(replay.sysroot().size()));
    }
  }
  for (const std::string& folder : folders) {
    const std::string path = join_path(folder, base_name(name));
    const File& file = replay.loader().files().open(path);
    if (!file.is_shared_library() || file.target != replay.load()->request.binary->target ||
        is_cuda_stub(file) || contains(seen, &file)) {
      continue;
    }
    seen.push_back(&file);
    copies.push_back(path);
  }
  return copies;
}

}  // namespace linkcheck
