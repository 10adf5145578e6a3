#include "tool/run/hpl_output.h"

#include <cstdlib>

#include "linkcheck/support/text.h"
#include "rules/checks/hpl_dat.h"

namespace tool {
namespace {

using namespace linkcheck;

struct Printed {
  std::vector<TestResult> results;
  std::size_t endings = 0;
  long skipped = 0;
  double epsilon = 0;

  bool has_sane_epsilon() const { return rules::is_sane_epsilon(epsilon); }
};

void take_residual(TestResult& test, double residual, bool called_passed) {
  if (test.verdict == Verdict::Failed) return;
  test.residual = residual;
  const bool passed = called_passed && rules::is_passing_residual(residual);
  test.verdict = passed ? Verdict::Passed : Verdict::Failed;
}

Printed parse(std::string_view output) {
  Printed printed;
  for (const std::string& line : split(output, '\n')) {
    const Strings words = split_blanks(line);
    const auto number = [&](std::size_t index) { return std::strtod(words[index].c_str(), nullptr); };
    const auto integer = [&](std::size_t index) { return static_cast<int>(leading_number(words[index])); };
    TestResult* latest = printed.results.empty() ? nullptr : &printed.results.back();
    if (words.size() == 7 && matches_any("W[RC][0-9]*", words[0])) {
      printed.results.push_back({.problem = {leading_number(words[1]), integer(2), integer(3), integer(4)},
                                 .verdict = Verdict::Unchecked,
                                 .variant = words[0],
                                 .seconds = number(5),
                                 .gflops = number(6),
                                 .block_size_used = integer(2)});
    } else if (latest != nullptr && matches_any("||Ax-b||_oo*......*", line) && words.size() >= 4) {
      take_residual(*latest, number(words.size() - 3), words.back() == "PASSED");
    } else if (latest != nullptr && line.starts_with("FP64 used: EMULATED")) {
      latest->emulated_fp64 = true;
    } else if (latest != nullptr && line.starts_with("Blocking used: panels of ")) {
      latest->block_size_used = integer(words.size() - 2);
    } else if (line.contains("relative machine precision")) {
      printed.epsilon = number(words.size() - 1);
    } else if (line.contains("tests skipped")) {
      printed.skipped += integer(0);
    } else if (line.contains("End of Tests.")) {
      ++printed.endings;
    }
  }
  return printed;
}

std::vector<Problem> problems_in(const hpl::Dat& dat) {
  std::vector<Problem> problems;
  for (const hpl::GridShape& grid : dat.grids) {
    for (const std::int64_t size : dat.sizes) {
      for (const int block_size : dat.block_sizes) problems.push_back({size, block_size, grid.p, grid.q});
    }
  }
  return problems;
}

/// Puts an entry in the place of each test that left no result. Forks may round N or NB, so the numbers are
/// compared only to tell which tests are missing, once the count shows that some are.
std::vector<TestResult> with_missing_tests(const std::vector<TestResult>& results, const hpl::Dat& dat) {
  const std::vector<Problem> problems = problems_in(dat);
  const std::size_t variants = variant_count(dat);
  const std::size_t planned = problems.size() * variants;
  std::vector<TestResult> tests;
  auto next = results.begin();
  while (tests.size() < planned) {
    const Problem& problem = problems[tests.size() / variants];
    const auto results_left = static_cast<std::size_t>(results.end() - next);
    const bool ran = results_left >= planned - tests.size() || (results_left > 0 && next->problem == problem);
    tests.push_back(ran ? *next++ : TestResult{.problem = problem});
  }
  tests.insert(tests.end(), next, results.end());
  return tests;
}

std::string fault_of(const Printed& printed, const std::vector<TestResult>& tests) {
  const auto any = [&](Verdict verdict) {
    return std::ranges::count(tests, verdict, &TestResult::verdict) > 0;
  };
  if (printed.endings > 1) return "each rank ran alone, so the launcher does not belong to this MPI";
  if (any(Verdict::Failed)) return "the residual check FAILED";
  if (printed.endings == 0) return "xhpl did not finish";
  if (printed.skipped > 0 || any(Verdict::NotRun)) return "xhpl skipped a test";
  if (any(Verdict::Unchecked)) return "the residual was not checked";
  if (!printed.has_sane_epsilon())
    return "xhpl measured a wrong machine precision, so its check means nothing";
  return {};
}

}  // namespace

HplOutput judge_hpl_output(std::string_view output, std::string_view dat) {
  const Printed printed = parse(output);
  HplOutput judged{.tests = with_missing_tests(printed.results, hpl::read_dat(dat).dat.value())};
  judged.fault = fault_of(printed, judged.tests);
  if (printed.endings > 1 || !printed.has_sane_epsilon()) {
    for (TestResult& test : judged.tests) {
      if (test.verdict == Verdict::Passed) test.verdict = Verdict::Unchecked;
    }
  }
  return judged;
}

}  // namespace tool
