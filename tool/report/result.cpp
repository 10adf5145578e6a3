#include "tool/report/result.h"

#include "rules/checks/checks.h"
#include "tool/report/renderers.h"
#include "tool/report/terminal.h"

namespace tool {
namespace {

/// Marks the waivers that excuse the finding as used, and returns the first; null if it stands.
const Waiver* use_waivers(const Arguments& arguments, const Finding& finding, Result& result) {
  const std::vector<const Waiver*> waivers = waivers_for(finding, arguments.waivers);
  for (const Waiver* waiver : waivers) result.waived.try_emplace(waiver);
  return waivers.empty() ? nullptr : waivers[0];
}

/// With no error left to fail the command, what the excused ones hid makes the result partial.
void admit_what_is_unchecked(const Arguments& arguments, Result& result) {
  const bool fails = result.exit_status(Severity::Error) == kFaultsFound;
  for (const Finding& doubt : result.report.unchecked) {
    if (use_waivers(arguments, doubt, result) != nullptr || arguments.baseline.has(doubt) || fails) continue;
    add_once(result.report.unknown,
             sformat("{} is not fully checked: {}", doubt.location.file, doubt.message));
  }
}

}  // namespace

int Result::exit_status(Severity fail_on) const {
  const bool fails = std::any_of(report.findings.begin(), report.findings.end(), [&](const Finding& finding) {
    return finding.severity >= fail_on && !is_settled(finding);
  });
  if (fails || !failure.empty()) return kFaultsFound;
  return report.unknown.empty() ? kClean : kCannotAnalyse;
}

void merge(Report& into, Report more) {
  append(into.context, std::move(more.context));
  append(into.findings, std::move(more.findings));
  append(into.unchecked, std::move(more.unchecked));
  for (const std::string& reason : more.unknown) add_once(into.unknown, reason);
}

void excuse(const Arguments& arguments, Result& result) {
  for (Finding& finding : std::exchange(result.report.findings, {})) {
    const Waiver* waiver = result.is_settled(finding) ? nullptr : use_waivers(arguments, finding, result);
    const bool known = !result.is_settled(finding) && arguments.baseline.has(finding);
    Findings& list = waiver != nullptr ? result.waived[waiver]
                     : known           ? result.known
                                       : result.report.findings;
    list.push_back(std::move(finding));
  }
}

int conclude(const Arguments& arguments, Result result, std::FILE* text_stream) {
  excuse(arguments, result);
  admit_what_is_unchecked(arguments, result);
  for (const Waiver& waiver : arguments.waivers) {
    if (!result.waived.contains(&waiver)) result.report.findings.push_back(unused_waiver(waiver));
  }
  const int status = result.exit_status(arguments.fail_on);
  switch (arguments.format) {
    case Format::Text:
      print(text_stream, render_text(result, uses_colour(text_stream)));
      break;
    case Format::Json:
      print(stdout, render_json(result, status == kClean));
      break;
    case Format::Sarif:
      print(stdout, render_sarif(result, status));
      break;
    case Format::Junit:
      print(stdout, render_junit(result, arguments));
      break;
  }
  return status;
}

int refuse(const Arguments& arguments, const std::string& reason) {
  print(stderr, sformat("hpl-doctor: {}\n", printable(reason)));

  if (arguments.format == Format::Text) return kCannotAnalyse;
  return conclude(arguments, {.report = {.unknown = {reason}}, .facts = {{"refused", true}}});
}

}  // namespace tool
