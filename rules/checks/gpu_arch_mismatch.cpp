#include "linkcheck/elf/fatbin.h"
#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/replay/cuda_in_use.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kGpuArchMismatch{
    "gpu-arch-mismatch",
    "No machine code or PTX in the program runs on the target GPU, or the toolkit cannot compile for it.",
    "Machine code for sm_XY runs only on sm_XZ with Z >= Y. PTX runs on any later GPU, if the driver is new "
    "enough to compile it. Otherwise every launch fails with "
    "`no kernel image is available`.",
    "Compile with `-gencode=arch=compute_NN,code=sm_NN` for the GPU, and add PTX for later ones.",
    "Reinstalling the driver or toolkit without changing the flags."};

namespace {

struct Holder {
  std::string path;
  const Binary* binary = nullptr;
  Span span;
};

std::vector<Holder> binaries_with_gpu_code(Replay& replay) {
  std::vector<Holder> holders;
  const auto add = [&](const std::string& path, const Binary* binary, Span span) {
    if (!binary->section_bytes(".nvFatBinSegment").empty()) holders.push_back({path, binary, span});
  };
  if (const LinkResult* link = replay.link();
      link != nullptr && link->provider_of("__cudaRegisterFatBinary") != nullptr) {
    for (std::uint32_t index = 0; index < link->contributors.size(); ++index) {
      const LinkInput& input = link->input_of(index);
      if (link->contributors[index].binary->kind == BinaryKind::Object && input.item.span)
        add(link->name_of(index), link->contributors[index].binary, input.item.span);
    }
  }
  for (std::size_t index = 0; index < replay.load()->objects.size(); ++index) {
    add(replay.load()->objects[index].path, replay.load()->objects[index].binary,
        index == 0 ? Span() : replay.origin_of(index));
  }
  return holders;
}

/// Why the driver cannot use code that suits the GPU; empty if it can, or if the driver is not known.
std::string_view driver_obstacle(const GpuCode& code, const std::string& driver) {
  if (driver.empty()) return {};
  if (code.dense && compare_versions(driver, kFirstDriverForDenseCode) < 0)
    return " (compressed in a way too new for the driver)";
  const int newest_ptx = newest_ptx_of_driver(driver);
  return newest_ptx != 0 && code.ptx_version > newest_ptx ? " (PTX too new for the driver)" : "";
}

/// NVIDIA's libraries and the frameworks hold kernels for particular GPUs, and pick among them. A static one
/// is told by the name of a variable that it reads.
bool picks_kernels(const Binary& binary) {
  const auto mentions = [&](const char* name) {
    return find_text(binary.section_bytes(".rodata"), name) != std::string_view::npos;
  };
  return matches_any("libcu* libnccl* libnv* libnpp* libtorch* libonnx*", binary.dynamic.soname) ||
         std::ranges::any_of(std::array{"CUBLASLT_LOG_LEVEL", "NCCL_DEBUG_FILE"}, mentions);
}

/// The versions that a piece of code has, if none of them runs; empty if all is well.
Strings unusable_versions(const Holder& holder, int sm, const std::string& driver) {
  const bool picks = picks_kernels(*holder.binary);
  bool some_run = false;
  Strings versions;
  Strings optional_versions;
  for_each_gpu_container(*holder.binary, [&](const std::vector<GpuCode>& container) {
    const bool runs = std::ranges::any_of(container, [&](const GpuCode& code) {
      return code.runs_on(sm) && driver_obstacle(code, driver).empty();
    });
    some_run = some_run || runs;
    if (runs) return !picks;
    // Code that is built only for particular GPUs, such as sm_90a, is launched only on those.
    const bool optional = picks || std::ranges::all_of(container, [&](const GpuCode& code) {
                            return code.reach != GpuCode::Reach::Portable && !code.runs_on(sm);
                          });
    for (const GpuCode& code : container) {
      add_once(optional ? optional_versions : versions,
               sformat("{}{}", code.name(), code.runs_on(sm) ? driver_obstacle(code, driver) : ""));
    }
    return optional;
  });
  return versions.empty() && !some_run ? optional_versions : versions;
}

Fixes add_target(Replay& replay, int sm) {
  return {{.summary = sformat("add `{}`", gencode_for(sm)),
           .edits = {replay.editor().add(Setting::GpuFlags, {gencode_for(sm)})}}};
}

/// The GPUs that nvcc's flags serve, as the fatbin will list them.
std::vector<GpuCode> code_from_flags(const Command& nvcc) {
  std::vector<GpuCode> versions;
  for (const Argument* flag : nvcc.matching(kGpuTargetFlags)) {
    const bool shorthand = !flag->text.contains("code=");
    std::string list = flag->text.substr(flag->text.rfind('=') + 1);
    std::erase_if(list, [](char c) { return c == '[' || c == ']' || c == '"'; });
    for (const std::string& name : split(list, ',')) {
      // -arch=sm_90a also embeds the portable compute_90.
      const GpuCode::Reach reach = shorthand             ? GpuCode::Reach::Portable
                                   : name.ends_with('a') ? GpuCode::Reach::Exact
                                   : name.ends_with('f') ? GpuCode::Reach::Family
                                                         : GpuCode::Reach::Portable;
      versions.push_back(
          {shorthand || name.starts_with("compute") ? GpuCode::Form::Ptx : GpuCode::Form::Cubin,
           parse_sm(name), reach});
    }
  }
  return versions;
}

void check_own_code(Replay& replay, Findings& findings) {
  Build& build = replay.build();
  const std::optional<Command> nvcc = build.gpu_compile();
  if (!nvcc || build.cuda() == nullptr) return;
  const std::vector<GpuCode> versions = code_from_flags(*nvcc);
  for (const int sm : replay.machine().gpus()) {
    Finding finding{.rule = &kGpuArchMismatch, .stage = Stage::Compile, .subject = std::to_string(sm)};
    if (const std::string reason = why_gpu_unsupported(build.cuda()->release, sm); !reason.empty()) {
      finding.message = sformat("{} is CUDA {}, and {}", build.cuda()->home, build.cuda()->release, reason);
      finding.advice = "name another toolkit with `--cuda DIR`";
    } else if (std::none_of(versions.begin(), versions.end(),
                            [&](const GpuCode& code) { return code.runs_on(sm); })) {
      finding.stage = Stage::Run;
      finding.message = sformat("NVCCFLAGS compiles nothing that runs on sm_{}", sm);
      finding.span = replay.editor().span_of(Setting::GpuFlags);
      finding.candidates = offer(add_target(replay, sm));
    } else {
      continue;
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

void check_gpu_code(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  check_own_code(replay, findings);
  const std::vector<Holder> holders = binaries_with_gpu_code(replay);
  if (holders.empty()) return;
  if (replay.machine().gpus().empty()) {
    findings.push_back({.rule = &kGpuArchMismatch,
                        .severity = Severity::Note,
                        .stage = Stage::Run,
                        .message = "GPU code was not checked: the target GPU is not known",
                        .advice = "give it with `--gpu sm_NN`"});
  }
  const std::string driver = libcuda_version(replay);
  for (const int sm : replay.machine().gpus()) {
    for (const Holder& holder : holders) {
      const Strings versions = unusable_versions(holder, sm, driver);
      if (versions.empty()) continue;
      if (Finding* same = finding_about(findings, std::to_string(sm))) {
        same->files.push_back(holder.path);
        same->culprits = same->files;
        continue;
      }
      findings.push_back(
          {.rule = &kGpuArchMismatch,
           .stage = Stage::Run,
           .message = sformat("{} has no code that runs on sm_{}", base_name(holder.path), sm),
           .span = holder.span,
           .notes = {"it has: " + join(versions, ", ")},
           .advice = sformat("compile it with `{}`, or install a build for this GPU", gencode_for(sm)),
           .files = {holder.path},
           .subject = std::to_string(sm),
           .candidates = offer(add_target(replay, sm))});
    }
  }
}

}  // namespace rules
