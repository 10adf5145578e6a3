#include "tool/run/report.h"

namespace tool {
namespace {

std::string name_of(Verdict verdict) {
  constexpr std::array kNames{"passed", "failed", "unchecked", "not run"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

/// Names only the settings that had an effect. The bundled solver has one algorithm and chooses its own
/// blocking, so to name its variant or NB would suggest that they account for the rate.
std::string settings_of(const TestResult& test, bool bundled) {
  const Problem& problem = test.problem;
  if (bundled) return sformat("N = {}, {} x {}", problem.size, problem.p, problem.q);
  return sformat("N = {}, NB = {}, {} x {}", problem.size, problem.block_size, problem.p, problem.q);
}

std::string measurements_of(const TestResult& test) {
  return sformat("{:.2f} s{}", test.seconds,
                 test.residual ? sformat(", residual {:.2g}", *test.residual) : "");
}

std::string failure_of(const TestResult& test, double min_gflops) {
  if (test.verdict == Verdict::NotRun) return "it did not run";
  if (test.verdict == Verdict::Unchecked) return "it has no valid residual check";
  if (test.verdict == Verdict::Failed)
    return sformat("the residual {:.2g} is too large", test.residual.value());
  if (test.gflops >= min_gflops) return {};
  return sformat("{:.1f} Gflop/s is below --min-gflops {}", test.gflops, min_gflops);
}

std::vector<Fact> facts_of(const TestResult& test) {
  const Problem& problem = test.problem;
  std::vector<Fact> facts{
      {"n", problem.size}, {"p", std::int64_t{problem.p}}, {"q", std::int64_t{problem.q}}};
  if (test.verdict == Verdict::NotRun) return facts;
  append(facts, {{"nb", std::int64_t{test.block_size_used}},
                 {"seconds", test.seconds},
                 {"gflops", test.gflops},
                 {"fp64", std::string(test.emulated_fp64 ? "emulated" : "native")}});
  if (test.residual) facts.push_back({"residual", *test.residual});
  return facts;
}

void add_tests(BenchmarkBuild& build, const std::vector<TestResult>& tests) {
  const bool bundled = build.is_bundled_solver();
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const TestResult& test = tests[index];
    TestReport report{sformat("test {}: {}", index + 1, settings_of(test, bundled)),
                      failure_of(test, build.arguments.run.min_gflops), facts_of(test)};
    append(report.facts,
           {{"verdict", name_of(test.verdict)}, {"requested_nb", std::int64_t{test.problem.block_size}}});
    std::string line = report.name;
    if (test.verdict != Verdict::NotRun) {
      if (!bundled) report.facts.push_back({"variant", test.variant});
      line += sformat(", {}, {}, {:.1f} Gflop/s",
                      bundled ? sformat("panels of {} columns", test.block_size_used) : test.variant,
                      measurements_of(test), test.gflops);
    }
    // A lone test that passed is described by the summary.
    if (tests.size() > 1 || !report.failure.empty())
      build.result.outcome.push_back(line +
                                     (report.failure.empty() ? ": passed" : ": FAILED, " + report.failure));
    build.result.tests.push_back(std::move(report));
  }
}

bool sweeps_blocking_or_variant(const std::vector<TestResult>& tests) {
  return std::ranges::any_of(tests, [&](const TestResult& test) {
    return test.problem.block_size != tests[0].problem.block_size || test.variant != tests[0].variant;
  });
}

std::string describe_emulation(const std::vector<TestResult>& tests) {
  return std::ranges::any_of(tests, &TestResult::emulated_fp64)
             ? "FP64 was EMULATED, so this result is not valid for the TOP500"
             : "FP64 stayed native: N is too small to gain from emulation, or leaves no room for it";
}

/// Every test has passed its residual check by now.
void add_summary(BenchmarkBuild& build, const std::vector<TestResult>& tests, double dgemm_gflops,
                 const std::string& folder) {
  Result& result = build.result;
  const TestResult slowest = std::ranges::min(tests, {}, &TestResult::gflops);
  const TestResult fastest = std::ranges::max(tests, {}, &TestResult::gflops);
  const double worst_residual = std::ranges::max(tests, {}, &TestResult::residual).residual.value();
  const bool bundled = build.is_bundled_solver();
  const auto rate = [&](const TestResult& test) {
    return sformat("{:.1f} Gflop/s, {:.0f}% of the {:.1f} that DGEMM reaches here", test.gflops,
                   100 * test.gflops / dgemm_gflops, dgemm_gflops);
  };
  result.failure = failure_of(slowest, build.arguments.run.min_gflops);
  const std::string summary =
      tests.size() == 1 ? sformat("{}, {}", settings_of(slowest, bundled), measurements_of(slowest))
                        : sformat("all {} tests, largest residual {:.2g}", tests.size(), worst_residual);
  result.outcome.push_back(sformat("{}: {}; input and output are in {}",
                                   result.failure.empty() ? "PASSED" : "correct, but too slow", summary,
                                   folder));
  if (tests.size() == 1) {
    result.outcome.push_back(rate(slowest));
  } else {
    result.outcome.push_back(sformat("slowest ({}): {}", settings_of(slowest, bundled), rate(slowest)));
    result.outcome.push_back(sformat("fastest ({}): {}", settings_of(fastest, bundled), rate(fastest)));
  }
  if (bundled && sweeps_blocking_or_variant(tests)) {
    result.outcome.emplace_back(
        "the bundled solver has one algorithm and chooses its own panels, so tests with the same N, grid and "
        "panels are repeats, whatever their NB, PFACT, BCAST and the like");
  }
  if (build.arguments.run.emulates_fp64()) result.outcome.push_back(describe_emulation(tests));
  append(result.facts, facts_of(fastest));
  append(result.facts,
         {{"slowest_gflops", slowest.gflops}, {"worst_residual", worst_residual}, {"log", log_in(folder)}});
}

}  // namespace

void report_run(BenchmarkBuild& build, const HplOutput& output, const DgemmProbe& probe,
                const std::string& folder) {
  append(build.result.facts,
         {{"dgemm_gflops", probe.gflops}, {"nodes", Strings(probe.nodes.begin(), probe.nodes.end())}});
  add_tests(build, output.tests);
  if (!output.fault.empty()) throw StepFailed(output.fault, log_in(folder));
  add_summary(build, output.tests, probe.gflops, folder);
}

}  // namespace tool
