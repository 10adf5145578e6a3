#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/replay/cuda_in_use.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kCudaDriverTooOld{
    "cuda-driver-too-old", "The CUDA runtime needs a newer driver than the target's.",
    "Each major CUDA release has a driver floor, below which every call returns error 35.",
    "Build with an older CUDA, update the driver, or on data-centre GPUs install cuda-compat.",
    "Reinstalling the toolkit, which has no driver in it."};

void check_driver_version(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const CudaRuntime runtime = cuda_runtime_in(replay);
  const int major = runtime.major;
  if (major == 0) return;
  const std::string_view floor = driver_floor(major);
  const std::string& driver = replay.machine().driver();
  const std::string libcuda = libcuda_version(replay);
  if (floor.empty() || (!libcuda.empty() && compare_versions(libcuda, floor) >= 0)) return;
  Finding finding{
      .rule = &kCudaDriverTooOld,
      .stage = Stage::Run,
      .message = sformat("CUDA {} needs driver {} or later, but the target has {}", major, floor, driver),
      .span = runtime.span,
      .advice = "build with an older CUDA, update the driver, or install cuda-compat",
      .files = {runtime.path}};
  if (const LibrarySearch compat = compat_libcuda_of(replay); compat.file != nullptr && !driver.empty()) {
    finding.notes = {sformat("{} is cuda-compat {}, which does not make up for it", compat.path,
                             compat_version_of(compat))};
    finding.advice = "build with an older CUDA, or update the driver";
  }
  if (driver.empty()) {
    finding.severity = Severity::Note;
    finding.message =
        sformat("CUDA {} needs driver {} or later; the target's driver is not known", major, floor);
    finding.advice = "give it with `--driver VERSION`";
    finding.span = {};
  }
  findings.push_back(std::move(finding));
}

}  // namespace rules
