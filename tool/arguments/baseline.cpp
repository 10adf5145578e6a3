#include "tool/arguments/baseline.h"

#include <nlohmann/json.hpp>

#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"

namespace tool {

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
        known_.emplace(
            identity_of(finding.at("rule").get<std::string>(), finding.at("subject"), finding.at("message")),
            std::move(known));
      }
    }
  } catch (const Json::exception& problem) {
    throw Error(sformat("--baseline: {} is not the output of `--format json`: {}", path, problem.what()));
  }
}

bool Baseline::has(const Finding& finding) const {
  const auto is_known = [&](const std::string& subject, const auto& covers) {
    const auto [first, last] = known_.equal_range(identity_of(finding.rule->name, subject, finding.message));
    return std::any_of(first, last, [&](const auto& entry) {
      const Known& known = entry.second;
      return finding.severity <= known.severity && known.files.contains(finding.location.file) &&
             covers(known);
    });
  };
  return is_known(finding.subject, [&](const Known& known) {
    // A culprit is listed with this finding, or has a finding of its own.
    const auto is_listed = [&](const std::string& culprit) {
      return std::ranges::any_of(
                 known.files,
                 [&](const std::string& file) { return base_name(file) == base_name(culprit); }) ||
             is_known(culprit, [](const Known&) { return true; });
    };
    return std::ranges::all_of(finding.culprits, is_listed) &&
           std::ranges::all_of(finding.symbols,
                               [&](const std::string& symbol) { return known.symbols.contains(symbol); });
  });
}

}  // namespace tool
