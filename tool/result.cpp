#include "tool/result.h"

#include "linkcheck/support/error.h"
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

int conclude(const Arguments& arguments, const Result& result, std::FILE* text_stream) {
  const int status = result.exit_status(arguments.fail_on);
  if (arguments.format == Format::Text) {
    print(text_stream, render_text(result, uses_colour(text_stream)));
  } else if (arguments.format == Format::Json) {
    print(stdout, render_json(result, status == kClean));
  } else {
    throw Error("this format is not available yet");
  }
  return status;
}

}  // namespace tool
