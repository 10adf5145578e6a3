#pragma once

#include <map>
#include <set>
#include <string>

#include "rules/finding.h"

namespace tool {

using namespace rules;

/// The version of the JSON report, which a baseline is.
constexpr int kJsonSchema = 1;

/// The findings of an earlier JSON report.
class Baseline {
 public:
  Baseline() = default;
  /// Throws Error if the file is no report.
  explicit Baseline(const std::string& path);

  /// False if the fault has since reached another file or symbol, or has become more severe.
  bool has(const Finding& finding) const;

 private:
  struct Known {
    Severity severity = Severity::Note;
    std::set<std::string> files;
    std::set<std::string> symbols;
  };
  std::multimap<std::string, Known> known_;
};

}  // namespace tool
