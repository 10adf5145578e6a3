// HPL.dat, through the reader that xhpl itself uses.
#include "rules/checks/hpl_dat.h"

#include <cmath>

#include "hpl/dat/hpl_dat.h"
#include "rules/checks/check.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"hpl-dat",
             "HPL.dat has an illegal or shifted value, asks for more memory or ranks than there are, or "
             "would be misread by netlib's xhpl.",
             "Fields are known by line number alone, and netlib reads numbers with atoi: `1e5` is 1, "
             "`10,000` is 10, and runs of blanks corrupt a list.",
             "Write the right value; `hpl-doctor run` sizes the file for you.",
             "A negative threshold, which turns the check off and counts every test as passed."}};

constexpr int kSizesLine = 6;
constexpr int kGridsLine = 11;
constexpr int kThresholdLine = 13;
constexpr double kGiB = 1 << 30;

class DatChecker {
 public:
  DatChecker(const std::string& name, std::string_view text) : name_(name), lines_(split(text, '\n')) {}

  void add(Severity severity, const hpl::DatProblem& problem, std::string advice = {}) {
    const auto index = static_cast<std::size_t>(problem.line - 1);
    const std::string line = index < lines_.size() ? replace_all(lines_[index], "\r", "") : "";
    report.findings.push_back({.rule = "hpl-dat",
                               .severity = severity,
                               .stage = Stage::Run,
                               .message = problem.message,
                               .advice = std::move(advice),
                               .location = {name_, problem.line, problem.column, 1, line}});
  }

  void check_limits(const hpl::Dat& dat, const RunLimits& limits) {
    const hpl::GridShape& grid = *std::max_element(
        dat.grids.begin(), dat.grids.end(),
        [](const hpl::GridShape& a, const hpl::GridShape& b) { return 1L * a.p * a.q < 1L * b.p * b.q; });
    const long ranks = 1L * grid.p * grid.q;
    if (limits.ranks > 0 && ranks > limits.ranks) {
      add(Severity::Error,
          {kGridsLine, 1,
           sformat("the grid {} x {} needs {} ranks, but there are {}", grid.p, grid.q, ranks, limits.ranks)},
          "make P x Q the number of ranks");
    }
    const auto n = static_cast<double>(*std::max_element(dat.sizes.begin(), dat.sizes.end()));
    const double needed = sizeof(double) * n * (n + 1);
    // Unless told, assume the most that the grid allows: a node for each rank.
    const double available = static_cast<double>(limits.bytes_per_node) *
                             static_cast<double>(limits.nodes > 0 ? limits.nodes : ranks);
    if (available > 0 && needed > available) {
      add(Severity::Error,
          {kSizesLine, 1,
           sformat("N = {:.0f} needs {:.1f} GiB, but {} like this one {} {:.1f} GiB", n, needed / kGiB,
                   counted(static_cast<std::size_t>(limits.nodes > 0 ? limits.nodes : ranks), "node"),
                   available > static_cast<double>(limits.bytes_per_node) ? "have" : "has",
                   available / kGiB)},
          sformat("N can be at most {:.0f}", std::floor(std::sqrt(available / sizeof(double))) - 1));
    }
    if (dat.threshold <= 0) {
      add(Severity::Warning,
          {kThresholdLine, 1,
           "this threshold turns the residual check off, so a wrong result counts as passed"},
          "use 16.0");
    }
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
  if (reading.dat) checker.check_limits(*reading.dat, limits);
  return std::move(checker.report);
}

extern const RuleFamily kHplDat{nullptr, kTexts};

}  // namespace rules
