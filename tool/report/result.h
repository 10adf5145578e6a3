// What a command has to report, in whichever format.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "tool/arguments/arguments.h"

namespace tool {

/// A further field of the JSON report.
struct Fact {
  std::string name;
  std::variant<std::string, std::int64_t, double, bool, Strings> value;
};

/// One test of a benchmark run.
struct TestReport {
  std::string name;
  /// Why the test counts as failed. It is empty if the test passed.
  std::string failure;
  std::vector<Fact> facts;
};

struct Result {
  Report report;
  /// The findings' fixes have been applied, so those findings no longer count.
  bool mended = false;
  /// Why a build or run failed; empty if it did not.
  std::string failure;
  /// Lines for a person, printed before the summary.
  Strings outcome;
  std::vector<Fact> facts;
  std::vector<TestReport> tests;
  /// What excuse() has taken out of the report. The waivers are those of the Arguments.
  std::map<const Waiver*, Findings> waived;
  Findings known;

  bool is_settled(const Finding& finding) const { return mended && finding.fix.has_value(); }
  int exit_status(Severity fail_on) const;
};

void merge(Report& into, Report more);

/// Sets aside the findings that a waiver or the baseline covers. It may be called again as more are added.
void excuse(const Arguments& arguments, Result& result);

/// Excuses what it may, prints the result in the format asked for, and returns the exit status. Only text may
/// go elsewhere than standard output.
int conclude(const Arguments& arguments, Result result, std::FILE* text_stream = stdout);

/// Says why the command cannot be carried out, also as a report in the format that was asked for.
int refuse(const Arguments& arguments, const std::string& reason);

}  // namespace tool
