#include "rules/log/benchmark_results.h"

#include <cstdlib>
#include <optional>
#include <string>

#include "rules/checks/hpl_dat.h"

namespace rules {
namespace {

using Kind = Message::Kind;

/// A shorter solve measures start-up, caches and the timer's resolution.
constexpr double kShortestTellingSeconds = 1;

double number_at(const LogText& log, LogRange word) {
  return std::strtod(std::string(log.text_of(word)).c_str(), nullptr);
}

std::optional<LogFinding> judge_epsilon(const LogText& log, const std::vector<Sighting>& sightings) {
  const Sighting* wrong = find_first(sightings, [&](const Sighting& sighting) {
    const LogRange value = sighting.captures[0];
    return sighting.message->kind == Kind::Epsilon && matches_any("[0-9].*[eE][-+]*", log.text_of(value)) &&
           !is_sane_epsilon(number_at(log, value));
  });
  if (wrong == nullptr) return std::nullopt;
  return LogFinding{
      {.rule = &kUnsafeFpFlags,
       .stage = Stage::Run,
       .message = sformat("the machine precision came out as {}, so the residual check means nothing",
                          log.text_of(wrong->captures[0])),
       .advice = "keep fast-math out of CCNOOPT; Intel's compilers need -fp-model=strict there"},
      wrong->range};
}

std::optional<LogFinding> judge_residuals(const LogText& log, const std::vector<Sighting>& sightings) {
  const Sighting* wrong = find_first(sightings, [&](const Sighting& sighting) {
    return sighting.message->kind == Kind::ResidualPassed &&
           !is_passing_residual(number_at(log, sighting.captures[0]));
  });
  if (wrong == nullptr) return std::nullopt;
  return LogFinding{
      {.rule = &kResidualFailed,
       .stage = Stage::Run,
       .message = sformat("a residual of {} is called PASSED, but only one below {} is valid",
                          log.text_of(wrong->captures[0]), kResidualLimit),
       .advice = "set the threshold in HPL.dat back to 16.0; `hpl-doctor explain residual-failed` "
                 "says how to find the fault"},
      wrong->range};
}

std::optional<LogFinding> judge_size(const LogText& log, const std::vector<Sighting>& sightings) {
  const Sighting* largest = nullptr;
  for (const Sighting& test : sightings) {
    if (test.message->kind != Kind::TestResult) continue;
    if (number_at(log, test.captures[1]) >= kShortestTellingSeconds) return std::nullopt;
    if (largest == nullptr || number_at(log, test.captures[0]) > number_at(log, largest->captures[0])) {
      largest = &test;
    }
  }
  if (largest == nullptr) return std::nullopt;
  return LogFinding{
      {.rule = &kInvalidResult,
       .severity = Severity::Warning,
       .stage = Stage::Run,
       .message = sformat("N = {} is solved in under a second, so the rate says nothing of the machine",
                          log.text_of(largest->captures[0])),
       .advice = "choose N so that 8 * N * N bytes fill most of the memory; `hpl-doctor run` does"},
      largest->captures[0]};
}

}  // namespace

LogFindings explain_benchmark_results(const LogText& log, const std::vector<Sighting>& sightings) {
  for (const auto judge : {judge_epsilon, judge_residuals, judge_size}) {
    if (std::optional<LogFinding> found = judge(log, sightings)) return {std::move(*found)};
  }
  return {};
}

}  // namespace rules
