// One fault prints many messages, and a healthy build prints some alarming ones. So every known message is
// found first, each is turned into a finding, and then the findings that only echo another are dropped.
#include "rules/log/explain_log.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "linkcheck/log/configure_probes.h"
#include "rules/log/benchmark_results.h"
#include "rules/log/message_findings.h"
#include "rules/log/undefined_symbols.h"

namespace rules {
namespace {

using Kind = Message::Kind;

/// Each finding quotes its line, which may be long.
constexpr std::size_t kMostFindings = 100;

bool is_error(const LogFinding& found) { return found.finding.severity == Severity::Error; }
bool is_cause(const LogFinding& found) { return is_error(found) && !found.is_symptom; }

bool rejects_result(const LogFinding& found) {
  return is_error(found) &&
         contains(std::array{&kResidualFailed, &kInvalidResult, &kUnsafeFpFlags}, found.finding.rule);
}

const Sighting* first_failure(const std::vector<Sighting>& sightings) {
  return find_first(sightings, [](const Sighting& seen) { return seen.message->kind == Kind::Failure; });
}

/// Whether what follows a success is short, and has no word that suggests trouble.
bool ends_quietly(const LogText& log, LogRange success) {
  constexpr std::size_t kLongestEnding = 8192;
  if (log.text().size() - success.end > kLongestEnding) return false;
  for (LogRange word = log.after(success); word; word = log.after(word)) {
    if (matches_any(
            "error* fatal fail* abort* kill* cannot unable fault signal stop cancelled denied terminate*",
            to_lower(log.text_of(word)))) {
      return false;
    }
  }
  return true;
}

/// The message with which the log ends well; null if it does not.
const Sighting* final_success(const LogText& log, const std::vector<Sighting>& sightings) {
  if (sightings.empty() || first_failure(sightings) != nullptr) return nullptr;
  const Sighting& last = sightings.back();
  const bool is_success = last.message->kind == Kind::Success || last.message->kind == Kind::ResidualPassed;
  return is_success && ends_quietly(log, last.range) ? &last : nullptr;
}

/// If a benchmark went on to pass, what was printed on the way did not stop it.
void soften_survived_faults(LogFindings& findings) {
  for (LogFinding& found : findings) {
    if (!is_error(found)) continue;
    found.finding.severity = Severity::Warning;
    found.finding.notes.emplace_back("the benchmark passed in spite of this");
  }
}

/// If configure's own verdict is understood, its last probe is only one of many that led there.
void drop_last_probe(LogFindings& findings, LogRange probe) {
  const auto is_verdict = [&](const LogFinding& found) {
    return is_cause(found) && found.range.begin >= probe.end;
  };
  if (!probe || std::ranges::none_of(findings, is_verdict)) return;
  std::erase_if(findings, [&](const LogFinding& found) {
    return found.range.begin >= probe.begin && found.range.begin < probe.end;
  });
}

/// A build can have several faults at once. A running job has one, and its other ranks then fail in their own
/// ways. A symptom counts only if it is the first and there is no cause. What make has not built is no fault
/// of usage if something has failed before.
void drop_echoes(LogFindings& findings, const Sighting* failure) {
  const bool has_cause = std::ranges::any_of(findings, is_cause);
  bool has_error = false;
  bool has_stopped = false;
  LogFindings kept;
  for (LogFinding& found : findings) {
    const Stage stage = found.finding.stage;
    if (is_error(found)) {
      const bool follows_failure =
          found.finding.rule == &kMakeUsage && failure != nullptr && failure->range.end < found.range.begin;
      if (found.is_symptom && (has_cause || has_error || follows_failure)) continue;
      if (stage == Stage::Run && has_stopped) continue;
      has_error = true;
      has_stopped = has_stopped || stage >= Stage::Load;
    }
    kept.push_back(std::move(found));
  }
  findings = std::move(kept);
}

std::string why_unexplained(const LogText& log, const Sighting* failure, bool has_nul_bytes) {
  if (failure != nullptr) {
    return sformat("line {} of the log reports a failure, but no message names a known cause",
                   log.line_of(failure->range.begin));
  }
  return has_nul_bytes ? "the log has NUL bytes, as UTF-16 does; convert it with `iconv -f UTF-16 -t UTF-8`"
                       : "no message in the log is one that names a known cause";
}

void add_to_report(const LogText& log, LogFindings findings, Report& report) {
  if (findings.size() > kMostFindings) {
    findings.resize(kMostFindings);
    report.unknown.push_back(sformat("only the first {} causes are shown", kMostFindings));
  }
  for (LogFinding& found : findings) {
    found.finding.location = log.locate(found.range);
    found.finding.notes.push_back(
        found.command_line == 0
            ? "this rests on the log alone"
            : sformat("this rests on the log alone, with the command on its line {}", found.command_line));
    report.findings.push_back(std::move(found.finding));
  }
}

}  // namespace

Report explain_log(const std::string& name, std::string text) {
  // A stray NUL further on, such as Open MPI 5 prints, is only a blank.
  const bool has_nul_bytes = std::string_view(text).substr(0, 4).find('\0') != std::string_view::npos;
  const LogText log(name, std::move(text));
  const ConfigureProbes probes = find_configure_probes(log);
  const auto [sightings, stopped_at] = find_messages(log, probes.rest);
  const Sighting* failure = first_failure(sightings);
  const BuildSystem& build_system =
      build_system_near(log, sightings.empty() ? LogRange{} : sightings[0].range);

  LogFindings findings = explain_messages(log, sightings, build_system, kMostFindings + 1);
  append(findings, explain_undefined_symbols(log, sightings, build_system, kMostFindings + 1));
  append(findings, explain_benchmark_results(log, sightings));
  std::ranges::stable_sort(findings, {}, [](const LogFinding& found) { return found.range.begin; });

  const bool may_be_success = stopped_at == 0 && std::ranges::none_of(findings, rejects_result);
  const Sighting* success = may_be_success ? final_success(log, sightings) : nullptr;
  if (success != nullptr && success->message->stage == Stage::Run) soften_survived_faults(findings);
  drop_last_probe(findings, probes.fatal);
  drop_echoes(findings, failure);

  Report report;
  if (stopped_at > 0) {
    report.unknown.push_back(
        sformat("the log has too many messages to read past line {}", log.line_of(stopped_at)));
  }
  if (std::ranges::none_of(findings, is_error)) {
    if (success != nullptr) {
      report.context.push_back(
          sformat("{} ends in success, on line {}", name, log.line_of(success->range.begin)));
    } else {
      report.unknown.push_back(why_unexplained(log, failure, has_nul_bytes));
    }
  }
  add_to_report(log, std::move(findings), report);
  return report;
}

}  // namespace rules
