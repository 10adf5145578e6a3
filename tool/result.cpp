#include "tool/result.h"

#include "rules/checks/unused_waiver.h"
#include "tool/render/renderers.h"
#include "tool/render/terminal.h"

namespace tool {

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
  for (const std::string& reason : more.unknown) add_once(into.unknown, reason);
}

void excuse(const Arguments& arguments, Result& result) {
  for (Finding& finding : std::exchange(result.report.findings, {})) {
    const Waiver* waiver =
        find_first(arguments.waivers, [&](const Waiver& candidate) { return candidate.covers(finding); });
    Findings& list = result.is_settled(finding)        ? result.report.findings
                     : waiver != nullptr               ? result.waived[waiver]
                     : arguments.baseline.has(finding) ? result.known
                                                       : result.report.findings;
    list.push_back(std::move(finding));
  }
}

int conclude(const Arguments& arguments, Result result, std::FILE* text_stream) {
  excuse(arguments, result);
  for (const Waiver& waiver : arguments.waivers) {
    if (!result.waived.contains(&waiver))
      result.report.findings.push_back(unused_waiver(waiver.rule, waiver.path, waiver.location));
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

}  // namespace tool
