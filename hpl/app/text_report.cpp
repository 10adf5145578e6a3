#include <algorithm>
#include <cmath>
#include <cstring>

#include "hpl/app/report.h"
#include "hpl/core/format.h"
#include "hpl/core/modular.h"

namespace hpl {
namespace {

using std::to_string;

std::string rule(char mark) { return std::string(80, mark) + "\n"; }

std::string entry(const char* label, const std::string& text) {
  return format("%-7s: %s\n", label, text.c_str());
}

/// Eight values to a line, each turned to text by `name`.
template <class Value, class Name>
std::string list(const char* label, const std::vector<Value>& values, const Name& name) {
  std::string text = format("%-7s:", label);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && i % 8 == 0) text += "\n        ";
    text += format("%8s ", std::string(name(values[i])).c_str());
  }
  return text + "\n";
}

template <class Value>
std::string list(const char* label, const std::vector<Value>& values) {
  return list(label, values, [](Value value) { return to_string(value); });
}

std::string describe_arithmetic(const Options& options) {
  if (!options.emulates) return "native FP64";
  const std::string moduli = options.moduli > 0
                                 ? format("%d moduli", options.moduli)
                                 : format("%d moduli, or %d if N is small", kFewestModuli, kFewestModuli + 1);
  return "EMULATED FP64: not valid for the TOP500\nEmulation: large updates in INT8, with " + moduli;
}

std::string describe_emulation(const EmulationPlan& plan) {
  if (plan.end == 0)
    return "FP64 used: native, for emulation would not gain at this N or does not fit in memory\n";
  return format("FP64 used: EMULATED, with %d moduli, in the updates from the panels before column %d\n",
                plan.moduli, static_cast<int>(plan.end));
}

std::string describe_placements(const std::vector<Placement>& placements) {
  std::string text;
  for (std::size_t rank = 0; rank < placements.size(); ++rank) {
    const Placement& place = placements[rank];
    text += format("Rank %-4zu: host %s; cores %s; %s", rank, place.host.c_str(), place.cores.c_str(),
                   place.device.c_str());
    if (!place.uuid.empty()) text += "; " + place.uuid;
    text += place.far_from_gpu ? "; none of these cores is near the GPU, so see --bind\n" : "\n";
  }
  return text;
}

std::string describe_platform(const Platform& platform, const Options& options) {
  const BackendTraits& backend = platform.backend;
  const int sharers = ranks_on_gpu(platform.placements, 0);
  const std::string sharing = sharers > 1 ? format(", shared by %d ranks", sharers) : "";
  const std::string threads =
      backend.threads > 0 ? to_string(backend.threads) + " per rank" : "left to the BLAS";

  std::string text = "Back end : " + backend.name + ", " + describe_arithmetic(options) + "\n";
  text += "Device   : " + backend.device + sharing + "\n";
  text += "BLAS     : " + backend.blas + "\n";
  text += "Threads  : " + threads + "\n";
  text += "MPI      : " + platform.mpi + "\n";
  text += "Transport: " + platform.transport.description + "\n";
  text += "Ranks    : " + to_string(platform.ranks) + "\n";
  text += describe_placements(platform.placements);
  text += options.tuning.follows_nb
              ? "Blocking : NB, as --blocking=nb asks\n"
              : "Blocking : chosen for N and the grid, so may differ from NB; follows each result\n";
  return text + "No effect: PFACT, NBMIN, NDIV, RFACT, BCAST, DEPTH, SWAP, L1, U, EQUIL, ALIGN\n";
}

std::string describe_columns() {
  return "An explanation of the input/output parameters follows:\n" +
         entry("T/V", "W for wall time, then the variant that the input file asked for.") +
         entry("N", "Rows and columns of the matrix A.") +
         entry("NB", "Block size that the input file asked for.") + entry("P", "Rows of the process grid.") +
         entry("Q", "Columns of the process grid.") + entry("Time", "Seconds taken to solve the system.") +
         entry("Gflops", "Billions of floating-point operations per second.");
}

std::string describe_parameters(const Dat& dat) {
  static constexpr const char* kFactors[] = {"Left", "Crout", "Right"};
  static constexpr const char* kBroadcasts[] = {"1ring", "1ringM", "2ring", "2ringM", "Blong", "BlongM"};
  const std::string swaps[] = {"Binary-exchange", "Spread-roll (long)",
                               format("Mix (threshold = %d)", dat.swap_threshold)};
  const auto factor = [](int value) { return kFactors[value]; };
  const auto form = [](int value) { return value == 0 ? "transposed form" : "no-transposed form"; };
  const std::string order = dat.rank_order == RankOrder::kRowMajor ? "Row" : "Column";

  std::string text = "The following parameter values will be used:\n\n";
  text += list("N", dat.sizes);
  text += list("NB", dat.block_sizes);
  text += entry("PMAP", order + "-major process mapping");
  text += list("P", dat.grids, [](GridShape shape) { return to_string(shape.p); });
  text += list("Q", dat.grids, [](GridShape shape) { return to_string(shape.q); });
  text += list("PFACT", dat.pfacts, factor);
  text += list("NBMIN", dat.nbmins);
  text += list("NDIV", dat.ndivs);
  text += list("RFACT", dat.rfacts, factor);
  text += list("BCAST", dat.bcasts, [](int value) { return kBroadcasts[value]; });
  text += list("DEPTH", dat.depths);
  text += entry("SWAP", swaps[dat.swap]);
  text += entry("L1", form(dat.l1_form));
  text += entry("U", form(dat.u_form));
  text += entry("EQUIL", dat.equilibration == 1 ? "yes" : "no");
  return text + entry("ALIGN", to_string(dat.alignment) + " double precision words");
}

std::string describe_check(double threshold) {
  return format(
      "- The matrix A is randomly generated for each test.\n"
      "- The following scaled residual check will be computed:\n"
      "      ||Ax-b||_oo / ( eps * ( || x ||_oo * || A ||_oo + || b ||_oo ) * N )\n"
      "- The relative machine precision (eps) is taken to be      %21.6e\n"
      "- Computational tests pass if scaled residuals are less than         %11.1f\n",
      kEpsilon, threshold);
}

std::string time_stamp(std::time_t time) {
  std::tm parts{};
  char text[64] = "";
  std::strftime(text, sizeof text, "%a %b %e %H:%M:%S %Y", localtime_r(&time, &parts));
  return text;
}

std::string describe_residual(const TestResult& result) {
  const Residual& residual = result.residual;
  const bool passed = result.verdict == Verdict::kPassed;
  std::string text = format("||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= %16.8e ...... %s\n",
                            residual.scaled, passed ? "PASSED" : "FAILED");
  if (passed) return text;
  return text + format(
                    "||Ax-b||_oo  . . . . . . . . . . . . . . . . . = %18.6f\n"
                    "||A||_oo . . . . . . . . . . . . . . . . . . . = %18.6f\n"
                    "||A||_1  . . . . . . . . . . . . . . . . . . . = %18.6f\n"
                    "||x||_oo . . . . . . . . . . . . . . . . . . . = %18.6f\n"
                    "||x||_1  . . . . . . . . . . . . . . . . . . . = %18.6f\n"
                    "||b||_oo . . . . . . . . . . . . . . . . . . . = %18.6f\n",
                    residual.norm_r, residual.norm_a, residual.norm_a_1, residual.norm_x, residual.norm_x_1,
                    residual.norm_b);
}

std::string describe_plan(const TestResult& result) {
  const Plan& plan = result.plan;
  std::string text = "Blocking used: panels of " + std::string(plan.tapers ? "up to " : "") +
                     to_string(plan.widest) + " columns\n";
  if (result.test.shape.p > 1)
    text += format("Pivoting used: %s\n", kPivotingNames[static_cast<int>(plan.pivoting)]);
  if (const std::optional<GridShape>& part = result.test.node_grid)
    text += format("Node grid used: %d x %d\n", part->p, part->q);
  return text;
}

std::string describe_profiles(const std::vector<RankProfile>& profiles) {
  if (profiles.empty()) return {};
  std::string text = "Seconds in each phase, which overlap, and what each rank received:\nrank  ";
  for (const char* name : kPhaseNames) text += format(" %9s", name);
  text += "  megabytes  messages\n";
  for (const RankProfile& profile : profiles) {
    text += format("%-6d", profile.rank);
    for (std::size_t i = 0; i < kPhaseNames.size(); ++i) {
      text +=
          format(" %*.3f", std::max(9, static_cast<int>(std::strlen(kPhaseNames[i]))), profile.seconds[i]);
    }
    text += format(" %10.1f %9.0f\n",
                   static_cast<double>(profile.along_row.bytes + profile.along_col.bytes) / 1e6,
                   static_cast<double>(profile.along_row.messages + profile.along_col.messages));
  }
  return text;
}

int count(const std::vector<TestResult>& results, Verdict verdict) {
  return static_cast<int>(std::count_if(results.begin(), results.end(),
                                        [=](const TestResult& result) { return result.verdict == verdict; }));
}

}  // namespace

std::string text_header(const Dat& dat, const Platform& platform, const Options& options) {
  std::string text = rule('=') +
                     "HPLinpack 2.3 compatible  --  xhpl, the High-Performance Linpack of hpl-doctor\n" +
                     rule('=') + "\n" + describe_platform(platform, options) + "\n" + describe_columns() +
                     "\n" + describe_parameters(dat) + "\n";
  if (dat.threshold > 0) text += rule('-') + "\n" + describe_check(dat.threshold) + "\n";
  return text;
}

std::string text_result(const TestResult& result, bool first, const Options& options) {
  if (result.verdict == Verdict::kSkipped) return "HPL ERROR: " + result.skip_reason + ". Skip.\n\n";
  const bool checked = result.verdict != Verdict::kUnchecked;
  const TestCase& test = result.test;
  std::string text;
  if (checked || first) {
    text = rule('=') + "T/V                N    NB     P     Q               Time                 Gflops\n" +
           rule('-');
  }
  text += format("%s%12d %5d %5d %5d %18.2f    %19.4e\n", test.variant.c_str(), static_cast<int>(test.n),
                 static_cast<int>(test.nb), test.shape.p, test.shape.q, result.seconds, result.gflops());
  text += "HPL_pdgesv() start time " + time_stamp(result.start_time) + "\n\n";
  text += "HPL_pdgesv() end time   " + time_stamp(result.end_time) + "\n\n";
  if (checked) text += rule('-') + describe_residual(result);
  if (options.emulates) text += describe_emulation(result.plan.emulation);
  return text + describe_plan(result) + describe_profiles(result.profiles);
}

std::string text_summary(const std::vector<TestResult>& results, bool checked) {
  const auto line = [&](Verdict verdict, const char* what) {
    return format("         %6d tests %s\n", count(results, verdict), what);
  };
  std::string text =
      rule('=') + format("\nFinished %6zu tests with the following results:\n", results.size());
  if (checked) {
    text += line(Verdict::kPassed, "completed and passed residual checks,");
    text += line(Verdict::kFailed, "completed and failed residual checks,");
  } else {
    text += line(Verdict::kUnchecked, "completed without checking,");
  }
  return text + line(Verdict::kSkipped, "skipped because of illegal input values.") + rule('-') +
         "\nEnd of Tests.\n" + rule('=');
}

std::string text_progress(double fraction, double elapsed_seconds) {
  const long left = std::lround(elapsed_seconds * (1 - fraction) / fraction);
  return format("Progress: %.0f%% done, about %ld:%02ld:%02ld left\n", std::floor(100 * fraction),
                left / 3600, left / 60 % 60, left % 60);
}

bool all_passed(const std::vector<TestResult>& results) {
  return count(results, Verdict::kFailed) + count(results, Verdict::kSkipped) == 0;
}

}  // namespace hpl
