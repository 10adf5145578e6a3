#include "rules/examine/link_reports.h"

namespace rules {

void add_link_report(Report& whole, Report link) {
  const auto key = [](const Finding& finding) {
    const Location& at = finding.location;
    return std::tuple(finding.rule, finding.severity,
                      finding.subject.empty() ? finding.message : finding.subject, finding.fix.has_value(),
                      at.file, at.line, at.column, at.line_text);
  };
  for (Finding& finding : link.findings) {
    Finding* same =
        find_first(whole.findings, [&](const Finding& other) { return key(other) == key(finding); });
    if (same == nullptr) {
      whole.findings.push_back(std::move(finding));
      continue;
    }
    // Waivers and baselines must still cover all that either link lacks.
    for (const std::string& symbol : finding.symbols) add_once(same->symbols, symbol);
    for (const std::string& file : finding.files) add_once(same->files, file);
    for (const std::string& file : finding.culprits) add_once(same->culprits, file);
  }
  append(whole.context, std::move(link.context));
  append(whole.unchecked, std::move(link.unchecked));
  for (const std::string& reason : link.unknown) add_once(whole.unknown, reason);
}

void turn_fixes_into_advice(Report& report) {
  for (Finding& finding : report.findings) {
    if (finding.fix) finding.advice = std::exchange(finding.fix, std::nullopt)->summary;
  }
}

}  // namespace rules
