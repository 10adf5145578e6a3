#include "linkcheck/knowledge/compilers.h"
#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/replay/blas_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/install_advice.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kFlagUnsupported{
    "flag-unsupported", "The driver rejects a flag, or the flag goes to a tool that it is not meant for.",
    "Flags travel from one compiler's template to another's. `-mkl` is known only to Intel's driver; nvcc "
    "passes host flags on only behind "
    "`-Xcompiler` or `-Xlinker`; each CUDA release drops old GPUs.",
    "Write the equivalent for this driver: for `-mkl`, MKL's libraries by name.",
    "Deleting a refused GPU target that is your own GPU: that needs an older toolkit."};

namespace {

Fixes mkl_by_name(Replay& replay, const Argument& flag) {
  const Editor& editor = replay.editor();
  Fixes fixes;
  for (const Provider& provider : providers_for(replay, {Role::Blas, family_with_id("mkl")}, {})) {
    const Strings words = link_words(replay, provider);
    const Fix fix{.summary = sformat("name MKL's libraries instead: `{}`", join(words)),
                  .edits = {editor.remove(flag.span), editor.add(Setting::BlasLibraries, words)},
                  .brings_libraries = true};
    fixes.insert(
        flag.text.contains("sequential") && join(words).contains("sequential") ? fixes.begin() : fixes.end(),
        fix);
  }
  if (replay.options().blas.empty()) return fixes;
  for (Fix& fix : blas_replacements(replay, blas_calls(replay))) {
    append(fix.edits, replace_everywhere(replay, flag, {}));
    fixes.push_back(std::move(fix));
  }
  return fixes;
}

/// The words to try in the flag's place, best first.
std::vector<Strings> equivalents(Replay& replay, const Rejection& rejection) {
  const std::string& flag = rejection.argument.text;
  const std::optional<Strings> for_gcc = gcc_equivalent(flag);
  if (flag.starts_with("-R/")) return {{"-Xlinker", "-rpath", "-Xlinker", flag.substr(2)}};
  if (dialect_of(rejection.tool) != Dialect::Nvcc)
    return {for_gcc.value_or(Strings())};  // A flag that this compiler has no word for only tunes another.
  if (flag.starts_with("-Wl,")) return {{"-Xlinker", flag.substr(4)}};
  if (!matches_any("*sm_* *compute_*", flag)) {
    const Strings host = for_gcc.value_or(Strings{flag});
    if (host.empty()) return {host};
    return matches_any("-f* -m* -W* -pthread -no-pie -rdynamic", host[0])
               ? std::vector<Strings>{{"-Xcompiler", host[0]}}
               : std::vector<Strings>();
  }
  Strings targets;
  for (const int sm : replay.machine().gpus()) targets.push_back(gencode_for(sm));
  // With no GPU known, only a target that no current card has can be let go.
  const bool ancient = matches_any("*_[123][0-9] *_[123][0-9],*", flag);
  return targets.empty() && !ancient ? std::vector<Strings>() : std::vector<Strings>{targets};
}

Fixes fixes_for(Replay& replay, const Rejection& rejection) {
  if (matches_any("-mkl -mkl=* -qmkl*", rejection.argument.text))
    return mkl_by_name(replay, rejection.argument);
  Fixes fixes;
  for (const Strings& words : equivalents(replay, rejection)) {
    fixes.push_back({.summary = words.empty() ? "remove it" : sformat("write `{}`", join(words)),
                     .edits = replace_everywhere(replay, rejection.argument, words),
                     .brings_libraries = true});
  }
  return fixes;
}

/// Where the file gives an MPI wrapper the flag through a variable that it exports.
Span place_among_wrapper_flags(Replay& replay, const std::string& flag) {
  for (const char* variable :
       {"OMPI_CPPFLAGS", "OMPI_CFLAGS", "OMPI_CXXFLAGS", "OMPI_FFLAGS", "OMPI_FCFLAGS", "OMPI_LDFLAGS"}) {
    const Span value = replay.editor().value_span(variable);
    if (!value) continue;
    const std::size_t at = sformat(" {} ", replay.subject().sources.text_of(value)).find(" " + flag + " ");
    if (at == std::string::npos) continue;
    const auto begin = static_cast<std::uint32_t>(value.begin + at);
    return {value.file, begin, static_cast<std::uint32_t>(begin + flag.size())};
  }
  return {};
}

void report(Replay& replay, Rejection rejection, Stage stage, Findings& findings) {
  if (!rejection.argument.span)
    rejection.argument.span = place_among_wrapper_flags(replay, rejection.argument.text);
  const Argument& flag = rejection.argument;
  if (finding_about(findings, flag.text) != nullptr) return;
  Finding finding{.rule = &kFlagUnsupported,
                  .stage = stage,
                  .message = sformat("{} does not take `{}`", rejection.tool, join(flag.words)),
                  .span = flag.span,
                  .notes = {sformat("{} says: {}", rejection.tool, rejection.message)},
                  .advice = "remove it, or write this compiler's equivalent",
                  .subject = flag.text,
                  .blame = flag.span,
                  .candidates = [&replay, rejection] { return fixes_for(replay, rejection); }};
  if (matches_any("-mkl* -qmkl*", flag.text)) {
    finding.label = "only Intel's compilers know this";
    finding.advice = how_to_install(replay, *family_with_id("mkl")) +
                     "; then link `-lmkl_intel_lp64 -lmkl_gnu_thread -lmkl_core -lgomp`";
  } else if (matches_any("*sm_* *compute_*", flag.text)) {
    finding.advice = "name your GPU with `--gpu sm_NN`; if it is this one, it needs another CUDA release";
  }
  findings.push_back(std::move(finding));
}

}  // namespace

void check_driver_flags(Replay& replay, Findings& findings) {
  if (replay.command() == nullptr) return;
  const std::vector<Rejection>& by_driver = replay.driver()->rejected;
  for (const Rejection& rejection : by_driver) {
    const bool compiles = std::ranges::any_of(replay.build().compiles(), [&](const CompileCommand& compile) {
      return contains(compile.command.words(), rejection.argument.words[0]);
    });
    report(replay, rejection, compiles ? Stage::Compile : Stage::Link, findings);
  }
  // The preprocessor costs ten dry runs, so it waits until the flags that are about to change have changed.
  if (std::any_of(by_driver.begin(), by_driver.end(),
                  [](const Rejection& rejection) { return static_cast<bool>(rejection.argument.span); })) {
    return;
  }
  std::vector<Rejection> rejected;
  std::vector<Compilation> compilations;
  for (const CompileCommand& compile : replay.build().compiles())
    compilations.push_back({compile.command, "<stddef.h>"});
  for (const auto& source : replay.machine().preprocess(compilations)) append(rejected, source->rejected);
  if (std::optional<Command> nvcc = replay.build().gpu_compile();
      nvcc && replay.editor().span_of(Setting::GpuFlags))
    replay.machine().toolchain.ask_driver(*nvcc, {"-dryrun", "-c", "solver.cu"}, rejected);
  for (const Rejection& rejection : rejected) report(replay, rejection, Stage::Compile, findings);
}

/// Apart, because the link replay needs all of the source read.
void check_linker_options(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  for (const Word& option : replay.link()->unsupported_options) {
    findings.push_back(
        {.rule = &kFlagUnsupported,
         .message = sformat("{} does not take `{}`", replay.link()->linker.name, option.text),
         .span = option.span,
         .subject = option.text,
         .candidates = offer({{.summary = "remove it", .edits = {replay.editor().remove(option.span)}}})});
  }
}

Finding shared_library_in_static_link(const InputProblem& problem) {
  return {.rule = &kFlagUnsupported,
          .message = sformat("{} is a shared library, and the link is static", problem.path),
          .advice = "name its static library, or remove -static"};
}

}  // namespace rules
