#include "linkcheck/replay/blas_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/shared_fixes.h"

namespace rules {

const Rule kGpuBypassed{
    "gpu-bypassed", "The BLAS calls bind to a host library, not to the GPU shim.",
    "A shim such as FERMI's libdgemm or NVBLAS works by defining `dgemm_` first. Behind a host "
    "BLAS, or with HPL calling `cblas_dgemm`, everything links and passes, on the CPU.",
    "Put the shim before the host BLAS, and call the names that the shim defines.",
    "Tuning CUDA_DGEMM_SPLIT or NB, which cannot matter while no call reaches the shim."};

namespace {

std::optional<BlasLibrary> find_shim(Replay& replay) {
  if (const LinkResult* link = replay.link()) {
    const LinkInput* input = find_first(link->inputs, [](const LinkInput& candidate) {
      return candidate.item.span && is_gpu_shim(*candidate.file);
    });
    return input != nullptr ? std::optional(BlasLibrary{input->path, input->file, nullptr, input->item.span})
                            : std::nullopt;
  }
  const LoadedObject* object = find_first(replay.load()->objects, [](const LoadedObject& candidate) {
    return candidate.file != nullptr && is_gpu_shim(*candidate.file);
  });
  return object != nullptr ? std::optional(BlasLibrary{object->path, object->file, nullptr, {}})
                           : std::nullopt;
}

Fixes reorderings(Replay& replay, const BlasLibrary& shim, const BlasLibrary& host) {
  const Editor& editor = replay.editor();
  const std::string shim_text(replay.subject().sources.text_of(shim.span));
  const std::string host_text(replay.subject().sources.text_of(host.span));
  // A BLAS of several libraries stays together, so the shim is the one to move, unless it would land before
  // the objects.
  const Fix shim_first{.summary = sformat("put `{}` before `{}`", shim_text, host_text),
                       .edits = {editor.remove(shim.span), editor.insert_before(host.span, shim_text)}};
  const Fix host_last{.summary = sformat("put `{}` after `{}`", host_text, shim_text),
                      .edits = {editor.remove(host.span), editor.insert_after(shim.span, host_text)}};
  return comes_in_parts(host.family) ? Fixes{shim_first, host_last} : Fixes{host_last, shim_first};
}

}  // namespace

void check_gpu_shim(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const Strings calls = blas_calls(replay);
  const std::string* dgemm =
      find_first(calls, [](const std::string& symbol) { return blas_routine_of(symbol) == "dgemm"; });
  const std::optional<BlasLibrary> shim = dgemm != nullptr ? find_shim(replay) : std::nullopt;
  const std::optional<BlasLibrary> bound = shim ? blas_behind(replay, *dgemm) : std::nullopt;
  if (!bound || is_gpu_shim(*bound->file)) return;
  const LinkInput* linked = replay.link() != nullptr ? replay.link()->provider_of(*dgemm) : nullptr;
  if (linked != nullptr && linked->file == shim->file)
    return;  // The shim does not load, which another rule reports.

  Finding finding{.rule = &kGpuBypassed,
                  .stage = Stage::Run,
                  .message = sformat("`{}` binds to {}, not to the GPU shim {}", *dgemm,
                                     base_name(bound->path), base_name(shim->path)),
                  .span = bound->span,
                  .notes = {"the benchmark would pass without using the GPU"},
                  .symbols = {*dgemm},
                  .symbols_in_message = 1,
                  .files = {shim->path, bound->path}};
  if (shim->file->defines(*dgemm)) {
    finding.label = "this comes first";
    finding.advice = "link the shim before the host BLAS";
    finding.subject = "order";
    if (replay.link() != nullptr) finding.candidates = offer(reorderings(replay, *shim, *bound));
  } else {
    finding.notes.emplace_back("the shim defines only `dgemm_`");
    finding.advice = "call `dgemm_`: for HPL, compile without -DHPL_CALL_CBLAS and with -DAdd_";
    finding.candidates = offer(respell_blas_calls(replay, "dgemm_"));
  }
  findings.push_back(std::move(finding));
}

}  // namespace rules
