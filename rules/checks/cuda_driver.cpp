// The libcuda that the program would get, and whether the driver is new enough.
#include "rules/checks/loadable_copies.h"
#include "rules/knowledge/cuda.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"cuda-stub-at-runtime", "The loader would pick the stub libcuda.",
             "The toolkit's stub exists so that programs link on machines with no driver. Once somebody "
             "links it to libcuda.so.1 and puts its folder on a run-time path, it "
             "shadows the real driver, and every call returns error 34.",
             "Take the stubs folder off LD_LIBRARY_PATH, run paths and ld.so.conf, and remove the link.",
             "Adding the stubs folder to ld.so.conf to silence a missing libcuda.so.1."},
    RuleText{
        "cuda-compat-forced",
        "A forward-compatibility libcuda always shadows the node's driver, even a newer one.",
        "cuda-compat lets a new toolkit run on an older driver. On a newer driver it fails with error 803.",
        "Put the compat folder on the path only where the driver is older; the NVIDIA container runtime does "
        "that by itself.",
        "Downgrading the node's driver."},
    RuleText{"cuda-driver-too-old", "The CUDA runtime needs a newer driver than the target's.",
             "Each major CUDA release has a driver floor, below which every call returns error 35.",
             "Build with an older CUDA, update the driver, or on data-centre GPUs install cuda-compat.",
             "Reinstalling the toolkit, which has no driver in it."}};

/// A CUDA runtime in the process.
struct Runtime {
  int major = 0;  ///< 0 if there is none.
  std::string path;
  Span span;
  std::size_t object = 0;  ///< The loaded object that holds it.
};

/// The static runtime, which is nvcc's default, on the link line.
Runtime linked_runtime(const LinkResult& link) {
  const LinkInput* input = link.provider_of("cudaMalloc");
  if (input == nullptr || !input->file->archive) return {};
  const ArchiveMember* member = input->file->archive->member_defining("cudaMalloc");
  return {member->binary ? static_runtime_release(*member->binary) : 0, input->path, input->item.span};
}

Runtime newest_runtime(Replay& replay) {
  Runtime newest = replay.link() != nullptr ? linked_runtime(*replay.link()) : Runtime();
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

Fixes drop_run_path(Replay& replay, const LibrarySearch& found) {
  Fixes fixes;
  for (const Argument* argument : replay.arguments("-Wl,-rpath[,=]*")) {
    if (argument->text.substr(std::string_view("-Wl,-rpath,").size()) != found.path_entry) continue;
    fixes.push_back({.summary = "remove that run path", .edits = {Editor(replay).remove(argument->span)}});
  }
  return fixes;
}

/// The version of the driver library in use, if it is a forward-compatibility one.
std::string check_libcuda(Replay& replay, std::size_t user, Findings& findings) {
  const LoadResult& load = *replay.load();
  const LoadedObject* loaded = load.named("libcuda.so.1");
  // The runtime opens it by name.
  const LibrarySearch found =
      loaded != nullptr ? LibrarySearch(*loaded) : replay.loader().search(load, user, "libcuda.so.1");
  if (found.file == nullptr) return {};
  const std::string how = sformat("it is found through {}{}", describe(found.found_by),
                                  found.path_entry.empty() ? "" : ", in " + found.path_entry);
  const Fixes fixes = drop_run_path(replay, found);
  const Span span = fixes.empty() ? Span() : fixes[0].edits[0].span;
  if (is_cuda_stub(*found.file)) {
    findings.push_back(
        {.rule = "cuda-stub-at-runtime",
         .stage = Stage::Run,
         .message = sformat("the loader takes libcuda.so.1 from {}, which is the link-time stub", found.path),
         .span = span,
         .notes = {how},
         .advice = "take its folder off that path, and remove the link",
         .files = {found.path},
         .candidates = offer(fixes)});
    return {};
  }
  if (!has_text(found.file->real_path, "/compat")) return {};
  const std::string name = base_name(found.file->real_path);
  const std::string version = name.substr(name.find(".so.") + 4);
  const std::string& driver = replay.machine().driver();
  if (driver.empty() || compare_versions(version, driver) < 0) {
    findings.push_back(
        {.rule = "cuda-compat-forced",
         .severity = driver.empty() ? Severity::Warning : Severity::Error,
         .stage = Stage::Run,
         .message = sformat("the compat libcuda {} always shadows the node's driver{}", version,
                            driver.empty() ? ", even a newer one" : ", which is " + driver),
         .span = span,
         .notes = {how},
         .advice = "enable it only on nodes whose driver is older",
         .files = {found.path},
         .candidates = offer(fixes)});
  }
  return version;
}

void check(Replay& replay, Findings& findings) {
  const LoadResult* load = replay.load();
  if (load == nullptr) return;
  const Runtime runtime = newest_runtime(replay);
  const int major = runtime.major;
  const bool has_gpu_code = !load->request.binary->section_bytes(".nvFatBinSegment").empty() ||
                            (replay.link() != nullptr && replay.link()->provider_of("cudaMalloc") != nullptr);
  if (major == 0 && !has_gpu_code && load->named("libcuda.so.1") == nullptr) return;
  const std::string compat = check_libcuda(replay, runtime.object, findings);

  const std::string_view floor = driver_floor(major);
  const std::string& driver = replay.machine().driver();
  if (floor.empty() || (!compat.empty() && compare_versions(compat, floor) >= 0) ||
      (!driver.empty() && compare_versions(driver, floor) >= 0)) {
    return;
  }
  Finding finding{
      .rule = "cuda-driver-too-old",
      .stage = Stage::Run,
      .message = sformat("CUDA {} needs driver {} or later, but the target has {}", major, floor, driver),
      .span = runtime.span,
      .advice = "build with an older CUDA, update the driver, or install cuda-compat",
      .files = {runtime.path}};
  if (driver.empty()) {
    finding.severity = Severity::Note;
    finding.message =
        sformat("CUDA {} needs driver {} or later; the target's driver is not known", major, floor);
    finding.advice = "give it with `--driver VERSION`";
    finding.span = {};
  }
  findings.push_back(std::move(finding));
}

}  // namespace

extern const RuleFamily kCudaDriver{check, kTexts};

}  // namespace rules
