#include "linkcheck/replay/cuda_in_use.h"
#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/replay/loadable_copies.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// The static runtime, which is nvcc's default, on the link line.
CudaRuntime linked_runtime(const LinkResult& link) {
  const LinkInput* input = link.provider_of("cudaMalloc");
  if (input == nullptr || !input->file->archive) return {};
  const ArchiveMember* member = input->file->archive->member_defining("cudaMalloc");
  return {member->binary ? static_runtime_release(*member->binary) : 0, input->path, input->item.span};
}

}  // namespace

CudaRuntime cuda_runtime_in(Replay& replay) {
  CudaRuntime newest = replay.link() != nullptr ? linked_runtime(*replay.link()) : CudaRuntime();
  const std::vector<LoadedObject>& objects = replay.load()->objects;
  for (std::size_t index = 0; index < objects.size(); ++index) {
    const LoadedObject& object = objects[index];
    int major = 0;
    if (matches_any("libcudart.so.* libcublas.so.*", object.name)) {
      major = static_cast<int>(leading_number(object.name.substr(object.name.find(".so.") + 4)));
    } else if (index == 0 ? object.binary->imports_any("dlopen")
                          : newest.major == 0 && !object.binary->section_bytes(".nvFatBinSegment").empty()) {
      // The search reads all of a file's constants, which in a GPU library can be a hundred megabytes.
      major = static_runtime_release(*object.binary);
    }
    if (major > newest.major)
      newest = {major, object.path, index == 0 ? Span() : replay.origin_of(index), index};
  }
  return newest;
}

LibrarySearch libcuda_of(Replay& replay) {
  const LoadResult& load = *replay.load();
  if (const LoadedObject* loaded = load.named("libcuda.so.1")) return LibrarySearch(*loaded);
  const CudaRuntime runtime = cuda_runtime_in(replay);
  const bool has_gpu_code = !load.request.binary->section_bytes(".nvFatBinSegment").empty() ||
                            (replay.link() != nullptr && replay.link()->provider_of("cudaMalloc") != nullptr);
  // The runtime opens it by name.
  return runtime.major != 0 || has_gpu_code ? replay.loader().search(load, runtime.object, "libcuda.so.1")
                                            : LibrarySearch();
}

std::string compat_version_of(const LibrarySearch& libcuda) {
  if (libcuda.file == nullptr || !libcuda.file->real_path.contains("/compat") || is_cuda_stub(*libcuda.file))
    return {};
  const std::string name = base_name(libcuda.file->real_path);
  return name.substr(name.find(".so.") + 4);
}

bool compat_serves(const LibrarySearch& compat, const std::string& driver) {
  if (compare_versions(compat_version_of(compat), driver) < 0) return false;
  // The note is JSON, and lists the driver branches. Older releases have none.
  const std::string note = to_lower(compat.file->binary->section_bytes(".note.cuda.fwd_compatibility"));
  const std::string list = replace_all(note, " ", "");
  const std::string branches(between(list, "\"driver\":[", "]"));
  return branches.empty() || contains(split(branches, ','), std::to_string(leading_number(driver)));
}

LibrarySearch compat_libcuda_of(Replay& replay) {
  if (LibrarySearch found = libcuda_of(replay); !compat_version_of(found).empty()) return found;
  const RunSystem* system = replay.subject().system;
  if (system == nullptr || !system->under_nvidia_runtime) return {};
  const LibrarySearch found =
      replay.loader().search(*replay.load(), 0, "/usr/local/cuda/compat/libcuda.so.1");
  return compat_version_of(found).empty() ? LibrarySearch() : found;
}

std::string libcuda_version(Replay& replay) {
  const std::string& driver = replay.machine().driver();
  const LibrarySearch compat = compat_libcuda_of(replay);
  return compat.file != nullptr && !driver.empty() && compat_serves(compat, driver)
             ? compat_version_of(compat)
             : driver;
}

}  // namespace linkcheck
