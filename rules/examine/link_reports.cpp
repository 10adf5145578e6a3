#include "rules/examine/link_reports.h"

#include "linkcheck/subject/project_steps.h"
#include "linkcheck/support/path.h"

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

Report check_generated_links(Machine& machine, std::span<const MakeStep> steps,
                             const std::function<void(const CheckedLink&)>& reword) {
  Report whole;
  Strings outputs;
  for_each_link(machine, steps, [&](const MakeStep& step, const Subject& command) {
    Mended mended = diagnose(machine, command);
    Strings added = mended.replay->command()->words();
    std::erase_if(added,
                  [old = step.command.words()](const std::string& word) { return contains(old, word); });
    reword({step, command.sources, std::move(added), mended.report.findings});
    turn_fixes_into_advice(mended.report);
    add_link_report(whole, std::move(mended.report));
    outputs.push_back(base_name(step.output));
    return mended.replay->link()->output;
  });
  if (outputs.empty()) {
    whole.unknown.emplace_back("no link was found to check");
  } else {
    whole.context.push_back(sformat("checked {}: {}", counted(outputs.size(), "link"), some_of(outputs)));
  }
  return whole;
}

}  // namespace rules
