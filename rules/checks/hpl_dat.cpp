// Checks an HPL.dat with the reader that the bundled solver itself uses.
#include "rules/checks/hpl_dat.h"
#include <cmath>
#include "hpl/dat/hpl_dat.h"

namespace rules {

const Rule kHplDat{
    "hpl-dat",
    "HPL.dat has an illegal or shifted value, asks for more memory or ranks than there are, weakens "
    "the residual check, or would be misread by netlib's xhpl.",
    "Fields are known by line number alone, and netlib reads numbers with atoi: `1e5` is 1, "
    "`10,000` is 10, and runs of blanks corrupt a list.",
    "Write the right value; `hpl-doctor run` sizes the file for you.",
    "A threshold above 16, or a negative one, which turns the check off. Either counts a wrong "
    "result as passed."};

namespace {

constexpr int kSizesLine = 6;
constexpr int kGridsLine = 11;
constexpr int kThresholdLine = 13;
constexpr double kGiB = 1 << 30;

long ranks_of(const hpl::GridShape& grid) { return 1L * grid.p * grid.q; }

class DatChecker {
 public:
  DatChecker(const std::string& name, std::string_view text) : name_(name), lines_(split(text, '\n')) {}

  void add(Severity severity, const hpl::DatProblem& problem, std::string advice = {}) {
    const auto index = static_cast<std::size_t>(problem.line - 1);
    const std::string line = index < lines_.size() ? replace_all(lines_[index], "\r", "") : "";
    report.findings.push_back({.rule = &kHplDat,
                               .severity = severity,
                               .stage = Stage::Run,
                               .message = problem.message,
                               .advice = std::move(advice),
                               .location = {name_, problem.line, problem.column, 1, line}});
  }

  void check_ranks(const hpl::Dat& dat, const RunLimits& limits) {
    const hpl::GridShape grid = std::ranges::max(dat.grids, {}, ranks_of);
    if (limits.ranks == 0 || ranks_of(grid) <= limits.ranks) return;
    add(Severity::Error,
        {kGridsLine, 1,
         sformat("the grid {} x {} needs {} ranks, but there are {}", grid.p, grid.q, ranks_of(grid),
                 limits.ranks)},
        "make P x Q the number of ranks");
  }

  /// Every N runs on every grid, so the largest must fit on the smallest.
  void check_memory(const hpl::Dat& dat, const RunLimits& limits) {
    const long ranks = ranks_of(std::ranges::min(dat.grids, {}, ranks_of));
    // Unless the number of nodes is known, assume the most that the grid allows: one for each rank.
    const long nodes = limits.nodes > 0 ? std::min<long>(limits.nodes, ranks) : ranks;
    const double on_nodes = static_cast<double>(limits.bytes_per_node) * static_cast<double>(nodes);
    const double in_ranks = static_cast<double>(limits.bytes_per_rank) * static_cast<double>(ranks);
    const bool ulimit_binds = in_ranks > 0 && in_ranks < on_nodes;
    const double available = ulimit_binds ? in_ranks : on_nodes;
    const auto n = static_cast<double>(std::ranges::max(dat.sizes));
    const double needed = sizeof(double) * n * (n + 1);
    if (available == 0 || needed <= available) return;
    const std::string holder =
        ulimit_binds
            ? "ulimit leaves " + counted(static_cast<std::size_t>(ranks), "rank")
            : counted(static_cast<std::size_t>(nodes), "node like this one has", "nodes like this one have");
    add(Severity::Error,
        {kSizesLine, 1,
         sformat("N = {:.0f} needs {:.1f} GiB, but {} {:.1f} GiB", n, needed / kGiB, holder,
                 available / kGiB)},
        sformat("N can be at most {:.0f}", std::floor(std::sqrt(available / sizeof(double))) - 1));
  }

  void check_threshold(const hpl::Dat& dat) {
    if (is_valid_threshold(dat.threshold)) return;
    add(Severity::Warning,
        {kThresholdLine, 1,
         dat.threshold > 0
             ? "this threshold is above the 16 that HPL's rules allow, so a wrong result may count as passed"
             : "this threshold turns the residual check off, so a wrong result counts as passed"},
        "use 16.0");
  }

  Report report;

 private:
  const std::string& name_;
  Strings lines_;
};

}  // namespace

Report check_hpl_dat(const std::string& name, std::string_view text, const RunLimits& limits) {
  const hpl::DatReading reading = hpl::read_dat(text);
  DatChecker checker(name, text);
  for (const hpl::DatProblem& problem : reading.errors) checker.add(Severity::Error, problem);
  for (const hpl::DatProblem& problem : reading.netlib_misreads)
    checker.add(Severity::Warning, problem, "the bundled solver reads it as meant; netlib's xhpl does not");
  if (reading.dat) {
    checker.check_ranks(*reading.dat, limits);
    checker.check_memory(*reading.dat, limits);
    checker.check_threshold(*reading.dat);
  }
  return std::move(checker.report);
}

Report check_hpl_dat_fits(const std::string& name, std::string_view text, const RunLimits& limits) {
  DatChecker checker(name, text);
  if (const std::optional<hpl::Dat> dat = hpl::read_dat(text).dat) checker.check_memory(*dat, limits);
  return std::move(checker.report);
}

}  // namespace rules
