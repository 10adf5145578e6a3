#include "linkcheck/replay/blas_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/install_advice.h"

namespace rules {

const Rule kSlowBlas{
    "slow-blas", "The reference BLAS is what gets loaded, or a serial one where threads are wanted.",
    "`-lblas` is whichever BLAS the system has. The reference one defines the interface and is not "
    "tuned; HPL runs at a few percent of the machine's speed. On the RHEL family `-lopenblas` is the serial "
    "build, and the threaded ones are `-lopenblasp` and `-lopenblaso`.",
    "Install a tuned BLAS, such as OpenBLAS, and link it by its own name.",
    "Tuning HPL.dat or the compiler flags: nearly all the time goes in dgemm."};

namespace {

/// A tree's HPL runs a rank on each core, and so is well served by a serial BLAS.
void check_blas_threads(Replay& replay, Findings& findings) {
  const File* serial = replay.build().wants_blas_threads() ? serial_blas(replay) : nullptr;
  if (serial == nullptr) return;
  findings.push_back(
      {.rule = &kSlowBlas,
       .severity = Severity::Note,
       .stage = Stage::Run,
       .message = sformat("{} is a serial BLAS, so each rank computes on one core", serial->real_path),
       .advice = "start one rank for each core, as `run` does, or link a threaded build",
       .files = {serial->real_path},
       .subject = "serial"});
}

}  // namespace

void check_blas_speed(Replay& replay, Findings& findings) {
  check_blas_threads(replay, findings);
  const std::optional<BlasLibrary> found = replay.load() != nullptr ? host_blas(replay) : std::nullopt;
  if (!found) return;
  const BlasLibrary& blas = *found;
  if (blas.family == nullptr || blas.family->id != "reference" || !blas.file->defines("xerbla_")) return;
  const Strings calls = blas_calls(replay);
  if (find_first(calls, [](const std::string& symbol) {
        return blas_routine_of(symbol).ends_with("gemm");
      }) == nullptr) {
    return;
  }
  Finding finding{.rule = &kSlowBlas,
                  .severity = Severity::Warning,
                  .stage = Stage::Run,
                  .message = sformat("{} is the reference BLAS, which is many times slower than a tuned one",
                                     blas.file->real_path),
                  .span = blas.span,
                  .advice = how_to_install(replay, *family_with_id("openblas")) + ", and link it",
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

}  // namespace rules
