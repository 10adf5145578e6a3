#include "tool/baseline.h"

#include <nlohmann/json.hpp>

#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"
#include "tool/render/renderers.h"

namespace tool {
namespace {

/// Free of line numbers, which change with every edit.
std::string identity(const std::string& rule, const std::string& subject, const std::string& message) {
  return rule + ' ' + (subject.empty() ? message : subject);
}

}  // namespace

Baseline::Baseline(const std::string& path) {
  using Json = nlohmann::json;
  try {
    const Json report = Json::parse(read_file(path));
    if (report.at("schema") != kJsonSchema)
      throw Error(sformat("--baseline: {} is not a report of schema {}", path, kJsonSchema));
    if (report.value("refused", false))
      throw Error(sformat("--baseline: {} is the report of a command that was refused", path));
    // A report that was itself made against a baseline lists the old findings apart.
    for (const Json& list : {report.at("findings"), report.value("known", Json::array()),
                             report.value("unchecked", Json::array())}) {
      for (const Json& finding : list) {
        Known known{.files = finding.at("files"), .symbols = finding.at("symbols")};
        known.files.insert(finding.at("location").at("file").get<std::string>());
        for (const Severity severity : {Severity::Warning, Severity::Error}) {
          if (finding.at("severity").get<std::string>() == name_of(severity)) known.severity = severity;
        }
        known_.emplace(identity(finding.at("rule"), finding.at("subject"), finding.at("message")),
                       std::move(known));
      }
    }
  } catch (const Json::exception& problem) {
    throw Error(sformat("--baseline: {} is not the output of `--format json`: {}", path, problem.what()));
  }
}

bool Baseline::has(const Finding& finding) const {
  const auto [first, last] = known_.equal_range(identity(finding.rule, finding.subject, finding.message));
  return std::any_of(first, last, [&](const auto& entry) {
    const Known& known = entry.second;
    const auto is_listed = [&](const std::string& culprit) {
      return find_first(known.files, [&](const std::string& file) {
               return base_name(file) == base_name(culprit);
             }) != nullptr;
    };
    return finding.severity <= known.severity && known.files.contains(finding.location.file) &&
           std::all_of(finding.culprits.begin(), finding.culprits.end(), is_listed) &&
           std::all_of(finding.symbols.begin(), finding.symbols.end(),
                       [&](const std::string& symbol) { return known.symbols.contains(symbol); });
  });
}

}  // namespace tool
