// SARIF 2.1.0, as code-scanning services take it.
#include <nlohmann/json.hpp>

#include "rules/rule.h"
#include "tool/report/renderers.h"

namespace tool {
namespace {

using Json = nlohmann::ordered_json;

/// An absolute path, such as one inside an image, becomes a file URI.
std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    uri += is_identifier_char(c) || std::string_view("/-.~").contains(c)
               ? std::string(1, c)
               : sformat("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

/// In SARIF's messages, braces and brackets are markup.
Json message_of(std::string text) {
  for (const auto& [plain, escaped] : {std::pair{"{", "{{"}, {"}", "}}"}, {"[", "\\["}, {"]", "\\]"}})
    text = replace_all(text, plain, escaped);
  return {{"text", text}};
}

Json result_of(const Finding& finding) {
  Strings lines = remarks_on(finding);
  lines.insert(lines.begin(), finding.message);
  Json json{
      {"ruleId", finding.rule->name},
      {"level", name_of(finding.severity)},
      {"message", message_of(join(lines, "\n"))},
      {"properties",
       {{"stage", name_of(finding.stage)}, {"symbols", finding.symbols}, {"files", finding.all_files()}}}};
  const Location& at = finding.location;
  if (at.file.empty()) return json;
  Json& place = json["locations"][0]["physicalLocation"];
  place["artifactLocation"]["uri"] = uri_of(at.file);
  if (at.line > 0) place["region"] = {{"startLine", at.line}, {"startColumn", std::max(at.column, 1)}};
  return json;
}

/// Waived and known findings are left out: GitHub ignores SARIF's suppressions, and would raise an alert for
/// each.
Json results_of(const Result& result) {
  Json results = Json::array();
  for (const Finding& finding : result.report.findings) {
    if (!result.is_settled(finding)) results.push_back(result_of(finding));
  }
  return results;
}

Json rules_in(const Json& results) {
  Json rules = Json::array();
  for (const Rule* text : kRules) {
    const std::string name(text->name);
    if (std::none_of(results.begin(), results.end(), [&](const Json& one) { return one["ruleId"] == name; }))
      continue;
    rules.push_back({{"id", name},
                     {"shortDescription", message_of(std::string(text->fault))},
                     {"fullDescription", message_of(std::string(text->cause))},
                     {"help", message_of(std::string(text->remedy))}});
  }
  return rules;
}

Json invocation_of(const Result& result, int status) {
  Json json{{"executionSuccessful", result.failure.empty() && result.report.unknown.empty()},
            {"exitCode", status}};
  Strings troubles = result.report.unknown;
  if (!result.failure.empty()) troubles.push_back(result.failure);
  for (const std::string& trouble : troubles)
    json["toolExecutionNotifications"].push_back({{"level", "error"}, {"message", message_of(trouble)}});
  return json;
}

}  // namespace

std::string render_sarif(const Result& result, int status) {
  Json run;
  const Json results = results_of(result);
  run["tool"]["driver"] = {
      {"name", "hpl-doctor"}, {"version", HPL_DOCTOR_VERSION}, {"rules", rules_in(results)}};
  run["invocations"][0] = invocation_of(result, status);
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = results;
  for (const Fact& fact : result.facts)
    std::visit([&](const auto& value) { run["properties"][fact.name] = value; }, fact.value);
  const Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}};
  return log.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace tool
