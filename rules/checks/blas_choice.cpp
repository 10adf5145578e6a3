// A BLAS that links, and is the wrong one.
#include "rules/checks/blas_in_use.h"
#include "rules/stack/choice.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"blas-integer-width",
             "The program passes 32-bit integers to a BLAS that takes 64-bit ones, or the reverse.",
             "The `64` in libopenblas64 and `ilp64` in MKL's names is the width of an integer, not of the "
             "processor. The symbols are the same, so the link succeeds, and the first call crashes.",
             "Link the library that matches F77_INTEGER; for HPL that is nearly always the plain, LP64 one.",
             "Choosing the `64` library because the machine is 64-bit."},
    RuleText{"slow-blas", "The reference BLAS is what gets loaded.",
             "`-lblas` is whichever BLAS the system has. The reference one defines the interface and is not "
             "tuned; HPL runs at a few percent of the machine's speed.",
             "Install a tuned BLAS, such as OpenBLAS, and link it by its own name.",
             "Tuning HPL.dat or the compiler flags: nearly all the time goes in dgemm."}};

void check_width(Replay& replay, const BlasLibrary& blas, Findings& findings) {
  const std::optional<bool> wanted = wants_wide_integers(replay);
  if (!wanted || has_wide_integers(*blas.file, blas.path) == *wanted) return;
  findings.push_back({.rule = "blas-integer-width",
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

void check_speed(Replay& replay, const BlasLibrary& blas, Findings& findings) {
  if (blas.family == nullptr || blas.family->id != "reference" || !blas.file->defines("xerbla_")) return;
  const Strings calls = blas_calls(replay);
  if (find_first(calls, [](const std::string& symbol) {
        return blas_routine_of(symbol).ends_with("gemm");
      }) == nullptr) {
    return;
  }
  Finding finding{.rule = "slow-blas",
                  .severity = Severity::Warning,
                  .stage = Stage::Run,
                  .message = sformat("{} is the reference BLAS, which is many times slower than a tuned one",
                                     blas.file->real_path),
                  .span = blas.span,
                  .advice = install_advice(*family_with_id("openblas")) + ", and link it",
                  .files = {blas.path}};
  if (replay.link() != nullptr) {
    const std::vector<Provider> tuned = replay.providers().of_role(Role::Blas, calls);
    if (!tuned.empty() && tuned[0].family != blas.family) {
      finding.advice =
          sformat("{} is installed: `--blas {}` switches to it", tuned[0].family->name, tuned[0].family->id);
    }
  }
  findings.push_back(std::move(finding));
}

void check(Replay& replay, Findings& findings) {
  const std::optional<BlasLibrary> blas = replay.load() != nullptr ? host_blas(replay) : std::nullopt;
  if (!blas) return;
  check_width(replay, *blas, findings);
  check_speed(replay, *blas, findings);
}

}  // namespace

extern const RuleFamily kBlasChoice{check, kTexts};

}  // namespace rules
