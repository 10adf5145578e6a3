#include "linkcheck/replay/blas_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kBlasIntegerWidth{
    "blas-integer-width",
    "The program passes 32-bit integers to a BLAS that takes 64-bit ones, or the reverse.",
    "The `64` in libopenblas64 and `ilp64` in MKL's names is the width of an integer, not of the "
    "processor. The symbols are the same, so the link succeeds, and the first call crashes.",
    "Link the library that matches F77_INTEGER; for HPL that is nearly always the plain, LP64 one.",
    "Choosing the `64` library because the machine is 64-bit."};

void check_blas_integers(Replay& replay, Findings& findings) {
  const std::optional<BlasLibrary> found = replay.load() != nullptr ? host_blas(replay) : std::nullopt;
  if (!found) return;
  const BlasLibrary& blas = *found;
  const std::optional<bool> wanted = wants_wide_integers(replay);
  if (!wanted || has_wide_integers(*blas.file, blas.path) == *wanted) return;
  findings.push_back({.rule = &kBlasIntegerWidth,
                      .stage = Stage::Run,
                      .message = sformat("{} takes {}-bit integers, but the benchmark passes {}-bit ones",
                                         base_name(blas.path), *wanted ? 32 : 64, *wanted ? 64 : 32),
                      .span = blas.span,
                      .notes = {"it links, and then crashes or computes wrongly"},
                      .advice = "link the build of this BLAS that matches F77_INTEGER",
                      .files = {blas.path},
                      .blame = blas.span,
                      .candidates = [&replay] { return blas_replacements(replay, blas_calls(replay)); }});
}

}  // namespace rules
