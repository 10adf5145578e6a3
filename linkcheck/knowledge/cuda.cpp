#include "linkcheck/knowledge/cuda.h"

#include <array>

#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

struct DriverFloor {
  int major;
  std::string_view driver;
};
constexpr auto kDriverFloors = std::to_array<DriverFloor>(
    {{9, "384.81"}, {10, "410.48"}, {11, "450.80.02"}, {12, "525.60.13"}, {13, "580.65.06"}});

/// The static runtime records no version, but it holds the names of all its functions. Each of these came
/// with a major release, newest first.
struct RuntimeMarker {
  int major;
  std::string_view function;
};
constexpr auto kRuntimeMarkers = std::to_array<RuntimeMarker>(
    {{13, "cudaMemDiscardBatchAsync"}, {12, "cudaGraphExecGetFlags"}, {11, "cudaCtxResetPersistingL2Cache"}});
constexpr std::string_view kRuntimeMessage = "CUDA driver version is insufficient for CUDA runtime version";

/// The first driver branch that compiles each PTX ISA version.
struct PtxSupport {
  int ptx;
  int branch;
};
constexpr auto kPtxSupport =
    std::to_array<PtxSupport>({{70, 450}, {71, 455}, {72, 460}, {73, 465}, {74, 470}, {75, 495}, {76, 510},
                               {77, 515}, {78, 520}, {80, 525}, {81, 530}, {82, 535}, {83, 545}, {84, 550},
                               {85, 555}, {87, 570}, {88, 575}, {90, 580}, {91, 590}, {92, 595}});

struct GpuSupport {
  int lowest_sm;  ///< The row holds up to the next one's.
  std::string_view first_release;
  std::string_view dropped_in;
};
constexpr auto kGpuSupport = std::to_array<GpuSupport>({{10, "1.0", "7.0"},
                                                        {20, "3.0", "9.0"},
                                                        {30, "4.2", "11.0"},
                                                        {35, "5.0", "12.0"},
                                                        {50, "6.0", "13.0"},
                                                        {60, "8.0", "13.0"},
                                                        {70, "9.0", "13.0"},
                                                        {75, "10.0", ""},
                                                        {80, "11.0", ""},
                                                        {86, "11.1", ""},
                                                        {87, "11.4", ""},
                                                        {89, "11.8", ""},
                                                        {100, "12.8", ""},
                                                        {103, "12.9", ""},
                                                        {107, "13.4", ""},
                                                        {110, "13.0", ""},
                                                        {120, "12.8", ""},
                                                        {121, "12.9", ""}});

}  // namespace

std::string_view driver_floor(int cuda_major) {
  const DriverFloor* floor =
      find_first(kDriverFloors, [&](const DriverFloor& row) { return row.major == cuda_major; });
  return floor != nullptr ? floor->driver : "";
}

int static_runtime_release(const Binary& binary) {
  const auto holds = [&](std::string_view text) {
    // An object's strings are in sections of their own until it is linked.
    return std::ranges::any_of(std::array{".rodata", ".rodata.str1.1", ".rodata.str1.8"},
                               [&](const char* name) {
                                 return find_text(binary.section_bytes(name), text) != std::string_view::npos;
                               });
  };
  if (!holds(kRuntimeMessage)) return 0;
  const RuntimeMarker* marker =
      find_first(kRuntimeMarkers, [&](const RuntimeMarker& row) { return holds(row.function); });
  return marker != nullptr ? marker->major : 0;
}

int newest_ptx_of_driver(std::string_view driver) {
  const long branch = leading_number(driver);
  if (branch > kPtxSupport.back().branch) return 0;
  int newest = kPtxSupport.front().ptx - 1;
  for (const PtxSupport& row : kPtxSupport) {
    if (row.branch <= branch) newest = row.ptx;
  }
  return newest;
}

std::string why_gpu_unsupported(std::string_view release, int sm) {
  const GpuSupport* support = nullptr;
  for (const GpuSupport& row : kGpuSupport) {
    if (row.lowest_sm <= sm) support = &row;
  }
  if (support == nullptr || release.empty()) return {};
  if (compare_versions(release, support->first_release) < 0)
    return sformat("sm_{} needs CUDA {} or later", sm, support->first_release);
  const bool dropped = !support->dropped_in.empty() && compare_versions(release, support->dropped_in) >= 0;
  return dropped ? sformat("CUDA {} dropped sm_{}", support->dropped_in, sm) : "";
}

std::string why_processor_unsupported(std::string_view release, std::string_view processor) {
  const bool dropped = processor == "ppc64le" && !release.empty() && compare_versions(release, "12.5") >= 0;
  return dropped ? "CUDA 12.5 dropped ppc64le; 12.4 is the last release for it" : "";
}

int parse_sm(std::string_view text) {
  const std::string digits =
      replace_all(replace_all(replace_all(to_lower(text), "sm_", ""), "compute_", ""), ".", "");
  return matches_any("[1-9][0-9] [1-9][0-9][0-9] [1-9][0-9][af] [1-9][0-9][0-9][af]", digits)
             ? static_cast<int>(leading_number(digits))
             : 0;
}

std::string gencode_for(int sm) { return sformat("-gencode=arch=compute_{0},code=sm_{0}", sm); }

}  // namespace linkcheck
