#include "linkcheck/image/image.h"

#include <filesystem>

#include "linkcheck/image/container.h"
#include "linkcheck/image/folder_scan.h"
#include "linkcheck/image/mounted_root.h"
#include "linkcheck/image/selection.h"
#include "linkcheck/image/squashfs.h"
#include "linkcheck/image/start_environment.h"
#include "linkcheck/image/tar.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsualPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

Image open_folder(const std::string& folder, const ImageRequest& request) {
  Image image{.format = "root folder",
              .make_root = [folder] { return std::make_unique<FolderRoot>(folder); }};
  scan_folder(folder, request, image);
  // In a Dockerfile's RUN, the image's environment is ours.
  if (folder == "/") image.environment = Environment::of_this_process();
  image.under_nvidia_runtime = image.environment.has("NVIDIA_VISIBLE_DEVICES");
  return image;
}

void unpack_file(const Slice& file, const ImageRequest& request, Unpacked& into, Image& image) {
  if (is_sif(file)) {
    image.format = "SIF image";
    into.tree.add_all(read_squashfs(root_partition_of_sif(file), into.spool));
  } else if (is_squashfs(file)) {
    image.format = "squashfs image";
    image.under_nvidia_runtime = true;
    into.tree.add_all(read_squashfs(file, into.spool));
    TreeRoot root(into.tree);
    read_enroot_environment(root, image.environment);
  } else if (is_container_archive(file)) {
    unpack_container(store_in_archive(file, into.spool), request, into, image);
  } else {
    image.format = "root archive";
    into.tree.add_all(read_tar(file, {}, into.spool));
  }
}

Image open_packed(const std::string& path, const ImageRequest& request) {
  Image image;
  const auto unpacked = std::make_shared<Unpacked>(request);
  if (fs::is_directory(path)) {
    unpack_container(store_in_folder(path), request, *unpacked, image);
  } else {
    unpack_file(Slice::of_file(path, request.path), request, *unpacked, image);
  }
  image.make_root = [unpacked] { return std::make_unique<TreeRoot>(unpacked->tree); };
  for (const auto& [name, item] : unpacked->tree.items()) {
    if (item.elf && !is_data_name(name) && !lies_in_skipped(name, request)) {
      image.elf_files.push_back({name, *item.elf});
    }
  }
  return image;
}

void mount(const std::vector<Bind>& binds, Image& image) {
  const std::vector<Bind> resolved = resolve_mount_points(*image.make_root(), binds);
  image.make_root = [bare = std::move(image.make_root), resolved] {
    return std::make_unique<MountedRoot>(bare(), resolved);
  };
  std::erase_if(image.elf_files,
                [&](const ElfFile& file) { return bind_over(file.path, resolved) != nullptr; });
}

/// conda keeps each package unpacked by itself, where nothing is started and its neighbours are missing.
void drop_package_caches(Image& image) {
  const std::unique_ptr<Root> root = image.make_root();
  std::erase_if(image.elf_files, [&](const ElfFile& file) {
    for (std::string folder = folder_of(file.path); folder.contains("pkgs/"); folder = folder_of(folder)) {
      if (root->exists(folder + "/info/repodata_record.json")) return true;
    }
    return false;
  });
}

/// Every program of a conda environment needs the C library of the system around it.
void refuse_conda_environment(const Image& image, const ImageRequest& request) {
  const std::unique_ptr<Root> root = image.make_root();
  if (!root->is_folder("/conda-meta") || !root->glob("/lib*/ld*.so.*").empty()) return;
  throw Error(
      sformat("{0} is a conda environment, not a root file system; examine the image that holds it, or "
              "its programs with `hpl-doctor check`",
              request.path));
}

}  // namespace

Image open_image(const ImageRequest& request) {
  std::error_code problem;
  const std::string path = fs::canonical(request.path, problem);
  if (problem) throw Error(sformat("cannot read {}: {}", request.path, problem.message()));
  const bool is_root = fs::is_directory(path) && !is_container_folder(path);
  Image image = is_root ? open_folder(path, request) : open_packed(path, request);
  mount(request.binds, image);
  refuse_conda_environment(image, request);
  drop_package_caches(image);
  if (!image.environment.has("PATH")) image.environment.set("PATH", kUsualPath);
  read_apptainer_environment(*image.make_root(), image.environment);
  return image;
}

}  // namespace linkcheck
