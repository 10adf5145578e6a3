// A cluster image, whatever form it came in. Its contents are data: nothing in it is run, and no name in it
// is ever used as a path on this machine except below the folder that was given.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "linkcheck/elf/target.h"
#include "linkcheck/fs/root.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

/// A file or folder of this machine that the site mounts into the image. Both paths are absolute.
struct Bind {
  std::string host;
  std::string inside;
};

struct ImageRequest {
  std::string path;
  const Processor* processor = nullptr;  ///< Chooses among the platforms of an index.
  std::string tag;                       ///< Chooses among the images of an archive.
  std::vector<Bind> binds;
  Strings skipped;  ///< Patterns for files and folders that are left out of Image::elf_files.
  std::uint64_t most_bytes = std::uint64_t{512} << 30;
  std::uint64_t most_entries = 5'000'000;
  /// Told of work under way, only ever on the calling thread.
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

struct ElfFile {
  std::string path;
  Target target;  ///< None if the header is damaged.
};

struct Image {
  std::string format;  ///< "OCI image, 3 layers".
  /// A root caches without locks, so each thread makes its own. Unpacked files last as long as this function.
  std::function<std::unique_ptr<Root>()> make_root;
  /// The programs and shared libraries, sorted by path.
  std::vector<ElfFile> elf_files;
  /// What a container of it starts with.
  Environment environment;
  /// Whether NVIDIA's container runtime will start it, as it does under Docker, Kubernetes and enroot.
  bool under_nvidia_runtime = false;
  /// Why the list of files may be incomplete.
  Strings unknown;
};

/// Throws Error if it is no image, is damaged or exceeds a limit.
Image open_image(const ImageRequest& request);

}  // namespace linkcheck
