#include "rules/checks/checks.h"

namespace rules {

const Rule kMixedOpenmp{
    "mixed-openmp", "Two OpenMP runtimes are in one process.",
    "gcc's -fopenmp brings libgomp, and MKL's Intel threading layer brings libiomp5. Each starts a "
    "team of threads on every core, and calls may be split between them, "
    "which gives wrong results or an abort.",
    "Use one runtime: with GCC, MKL's `mkl_gnu_thread` layer and no libiomp5.",
    "KMP_DUPLICATE_LIB_OK, which only silences the abort."};

namespace {

Fixes to_gnu_layer(Replay& replay) {
  const Editor& editor = replay.editor();
  Fix fix{.summary = "use GNU's runtime alone", .brings_libraries = true};
  for (const Argument* argument : replay.arguments("*mkl_intel_thread* -liomp5 -lomp */libiomp5.*")) {
    const bool layer = argument->text.contains("mkl");
    if (layer) fix.summary += ", with MKL's `mkl_gnu_thread` layer";
    const std::string written(replay.subject().sources.text_of(argument->span));
    fix.edits.push_back(layer
                            ? Edit{argument->span, replace_all(written, "mkl_intel_thread", "mkl_gnu_thread")}
                            : editor.replace(argument->span, {"-lgomp"}));
  }
  return {fix};
}

}  // namespace

void check_openmp(Replay& replay, Findings& findings) {
  const LoadResult* load = replay.load();
  if (load == nullptr) return;
  Finding finding{.rule = &kMixedOpenmp, .stage = Stage::Run, .advice = "link only one of them"};
  std::vector<const Family*> runtimes;
  for (std::size_t index = 1; index < load->objects.size(); ++index) {
    const LoadedObject& object = load->objects[index];
    if (!object.binary->defines("omp_get_num_threads")) continue;
    // By its symbols: distributions install LLVM's runtime under GNU's name too.
    add_once(runtimes, family_with_id(object.binary->defines("__kmpc_fork_call") ? "iomp" : "gomp"));
    finding.files.push_back(object.path);
    if (replay.origin_of(index)) finding.span = finding.blame = replay.origin_of(index);
  }
  const LoadedObject* single_library = find_first(
      load->objects, [](const LoadedObject& object) { return object.name.starts_with("libmkl_rt."); });
  if (runtimes.size() > 1) {
    finding.message = sformat("two OpenMP runtimes are loaded: {} and {}", base_name(finding.files[0]),
                              base_name(finding.files[1]));
    if (replay.link() != nullptr) finding.candidates = [&replay] { return to_gnu_layer(replay); };
  } else if (single_library != nullptr && contains(runtimes, family_with_id("gomp")) &&
             !matches_any("gnu sequential", to_lower(load->request.environment.get("MKL_THREADING_LAYER")))) {
    finding.severity = Severity::Warning;
    finding.message = "libmkl_rt will open Intel's OpenMP runtime beside GNU's";
    finding.advice = "set MKL_THREADING_LAYER=GNU, or link `-lmkl_intel_lp64 -lmkl_gnu_thread -lmkl_core`";
    finding.files.push_back(single_library->path);
  } else {
    return;
  }
  findings.push_back(std::move(finding));
}

}  // namespace rules
