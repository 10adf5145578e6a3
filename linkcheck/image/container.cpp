#include "linkcheck/image/container.h"

#include <nlohmann/json.hpp>

#include "linkcheck/image/tar.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/parallel.h"

namespace linkcheck {
namespace {

using Json = nlohmann::json;

struct Layer {
  std::string path;
  Digests digests;
};

/// One of the images in a store.
struct Manifest {
  Strings tags;
  std::string architecture;
  std::string configuration;
  Strings environment;
  std::vector<Layer> layers;
};

/// Null if it is absent. Never a copy, since copying recurses as deep as the document is nested.
const Json& field(const Json& object, const char* name) {
  static const Json absent;
  return object.contains(name) ? object[name] : absent;
}

std::string text_of(const Json& value) { return value.is_null() ? "" : value.get<std::string>(); }

std::string blob_path(const Json& descriptor) {
  return "/blobs/" + replace_all(descriptor.at("digest").get<std::string>(), ":", "/");
}

/// Engines store the name in full, as docker.io/library/cluster:latest, and users give it as they built it.
bool has_tag(const Manifest& manifest, const std::string& tag) {
  for (const char* registry : {"", "docker.io/", "docker.io/library/", "localhost/"}) {
    if (contains(manifest.tags, registry + tag) || contains(manifest.tags, registry + tag + ":latest"))
      return true;
  }
  return false;
}

class Catalogue {
 public:
  Catalogue(const Store& store, const ImageRequest& request) : store_(store), request_(request) {}

  /// Recent versions of Docker write both lists; the OCI one says more.
  std::string read() {
    if (store_("/index.json")) {
      add_index(parse("/index.json"), {}, 0);
      return "OCI image";
    }
    const Json list = parse("/manifest.json");
    if (!list.is_array()) fail("its manifest.json is not one that `docker save` writes");
    for (const Json& image : list) add_docker_image(image);
    return "Docker image";
  }

  Manifest choose() const {
    std::vector<Manifest> left = manifests_;
    if (!request_.tag.empty()) {
      std::erase_if(left, [&](const Manifest& manifest) { return !has_tag(manifest, request_.tag); });
      if (left.empty()) {
        fail(sformat("it has no image tagged {}, only {}", request_.tag, summary(manifests_)));
      }
    }
    if (left.empty()) fail("it holds no image");
    const auto differs = [&](const Manifest& other) { return other.configuration != left[0].configuration; };
    if (std::none_of(left.begin(), left.end(), differs)) return left[0];

    const std::string choices = summary(left);
    // As a container engine does, take this machine's platform unless told otherwise.
    const Processor* wanted =
        request_.processor != nullptr ? request_.processor : processor_of(host_target());
    std::erase_if(left, [&](const Manifest& other) { return processor_named(other.architecture) != wanted; });
    if (left.empty() || std::any_of(left.begin(), left.end(), differs)) {
      fail(sformat("choose one image with `--arch` or `--tag`: it has {}", choices));
    }
    return left[0];
  }

  Slice find(const std::string& path) const {
    std::optional<Slice> file = store_(path_in_image(path));
    if (!file) fail(sformat("it lacks {}", path));
    file->name = sformat("{} in {}", path_in_image(path).substr(1), request_.path);
    return *file;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(sformat("cannot read {}: {}", request_.path, cause));
  }

 private:
  Json parse(const std::string& path) {
    constexpr std::uint64_t kLargestDocument = 16 << 20;
    constexpr int kMostDocuments = 4096;
    const Slice file = find(path);
    if (file.size > kLargestDocument) file.fail("it is too large for a manifest");
    if (++documents_ > kMostDocuments) fail("it has too many manifests");
    Json json = Json::parse(file.read(0, file.size), nullptr, false);
    if (json.is_discarded()) file.fail("it is not valid JSON");
    return json;
  }

  void add_index(const Json& index, const Strings& tags, int depth) {
    constexpr int kDeepestIndex = 8;
    if (depth > kDeepestIndex) fail("its indexes are nested too deeply");
    for (const Json& descriptor : field(index, "manifests")) {
      // Attestations are listed as images for no platform, and an export may leave other platforms out.
      const Json& platform = field(descriptor, "platform");
      if (text_of(field(platform, "architecture")) == "unknown") continue;
      if (!platform.is_null() && !store_(path_in_image(blob_path(descriptor)))) {
        if (request_.processor == nullptr ||
            processor_named(text_of(field(platform, "architecture"))) != request_.processor) {
          continue;
        }
      }
      Strings names = tags;
      for (const char* key : {"org.opencontainers.image.ref.name", "io.containerd.image.name"}) {
        if (const Json& name = field(field(descriptor, "annotations"), key); !name.is_null()) {
          names.push_back(text_of(name));
        }
      }
      const Json document = parse(blob_path(descriptor));
      if (document.contains("manifests")) {
        add_index(document, names, depth + 1);
        continue;
      }
      Manifest& manifest = add(blob_path(document.at("config")), names);
      for (const Json& layer : field(document, "layers")) {
        manifest.layers.push_back({blob_path(layer), {.as_stored = text_of(layer.at("digest"))}});
      }
    }
  }

  void add_docker_image(const Json& image) {
    Strings tags;
    for (const Json& tag : field(image, "RepoTags")) tags.push_back(text_of(tag));
    Manifest& manifest = add(text_of(image.at("Config")), tags);
    const Json configuration = parse(manifest.configuration);
    const Json& digests = configuration.at("rootfs").at("diff_ids");
    for (const Json& layer : image.at("Layers")) {
      manifest.layers.push_back(
          {text_of(layer), {.if_uncompressed = text_of(digests.at(manifest.layers.size()))}});
    }
  }

  Manifest& add(const std::string& configuration_path, const Strings& tags) {
    const Json configuration = parse(configuration_path);
    Manifest manifest{tags, text_of(field(configuration, "architecture")), configuration_path};
    for (const Json& assignment : field(field(configuration, "config"), "Env")) {
      manifest.environment.push_back(text_of(assignment));
    }
    return manifests_.emplace_back(std::move(manifest));
  }

  static std::string summary(const std::vector<Manifest>& manifests) {
    Strings parts;
    for (const Manifest& manifest : manifests) {
      add_once(parts, sformat("{} ({})", manifest.tags.empty() ? "no tag" : manifest.tags.back(),
                              manifest.architecture));
    }
    return join(parts, ", ");
  }

  const Store& store_;
  const ImageRequest& request_;
  std::vector<Manifest> manifests_;
  int documents_ = 0;
};

}  // namespace

bool is_container_folder(const std::string& folder) {
  FolderRoot root(folder);
  return root.is_file("/oci-layout") || (root.is_file("/manifest.json") && root.is_file("/repositories"));
}

Store store_in_folder(const std::string& folder) {
  return [root = std::make_shared<FolderRoot>(folder)](const std::string& path) -> std::optional<Slice> {
    const Resolved found = root->resolve(path);
    if (found.entry.type != FileType::File) return std::nullopt;
    return Slice::of_file(root->host_path(found.path), path);
  };
}

bool is_container_archive(const Slice& archive) {
  // The manifest may come last, and a root archive should be decompressed only once.
  constexpr std::size_t kDigestLength = 64;
  const std::string first = first_member_of_tar(archive);
  return matches_any("/blobs /blobs/* /ingest /index.json /oci-layout /manifest.json /repositories /sha256:*",
                     first) ||
         (first.size() > kDigestLength && first.find_first_not_of("0123456789abcdef", 1) > kDigestLength);
}

Store store_in_archive(const Slice& archive, Spool& spool) {
  return [files = index_tar(archive, spool)](const std::string& path) {
    const auto found = files.find(path);
    return found != files.end() ? std::optional(found->second) : std::nullopt;
  };
}

void unpack_container(const Store& store, const ImageRequest& request, Unpacked& into, Image& image) {
  Catalogue catalogue(store, request);
  try {
    image.format = catalogue.read();
  } catch (const Json::exception& problem) {
    catalogue.fail(sformat("a manifest is invalid: {}", problem.what()));
  }
  const Manifest manifest = catalogue.choose();
  image.under_nvidia_runtime = true;
  image.format += " of " + counted(manifest.layers.size(), "layer");
  for (const std::string& assignment : manifest.environment) {
    if (assignment.contains('=')) image.environment.assign(assignment);
  }

  std::vector<Slice> files;
  files.reserve(manifest.layers.size());
  for (const Layer& layer : manifest.layers) files.push_back(catalogue.find(layer.path));
  std::vector<Members> layers(files.size());
  in_parallel(files.size(), [&](std::size_t index, std::size_t /*worker*/) {
    layers[index] = read_tar(files[index], manifest.layers[index].digests, into.spool);
  });
  for (Members& layer : layers) into.tree.add_layer(std::move(layer));
}

}  // namespace linkcheck
