// The JSON report. Its fields are a promise to users: add, but never rename or remove.
#include <nlohmann/json.hpp>

#include "tool/report/renderers.h"

namespace tool {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Finding& finding, bool settled) {
  const Location& at = finding.location;
  Json json{{"rule", finding.rule->name},
            {"severity", name_of(finding.severity)},
            {"stage", name_of(finding.stage)},
            {"message", finding.message},
            {"subject", finding.subject},
            {"location", {{"file", at.file}, {"line", at.line}, {"column", at.column}}},
            {"symbols", finding.symbols},
            {"files", finding.all_files()},
            {"notes", finding.notes}};
  if (finding.fix) {
    json["fix"] = {{"summary", finding.fix->summary}, {"applied", settled}};
  } else if (!finding.advice.empty()) {
    json["advice"] = finding.advice;
  }
  for (const SourceEdit& edit : finding.source_edits) {
    json["source_edits"].push_back(
        {{"file", edit.file}, {"line", edit.line}, {"from", edit.from}, {"to", edit.to}});
  }
  return json;
}

void add_facts(Json& json, const std::vector<Fact>& facts) {
  for (const Fact& fact : facts) std::visit([&](const auto& value) { json[fact.name] = value; }, fact.value);
}

Json to_json(const TestReport& test) {
  Json json{{"ok", test.failure.empty()}};
  if (!test.failure.empty()) json["failure"] = test.failure;
  add_facts(json, test.facts);
  return json;
}

}  // namespace

std::string render_json(const Result& result, bool ok) {
  Json json{{"schema", kJsonSchema},
            {"ok", ok},
            {"findings", Json::array()},
            {"context", result.report.context},
            {"partial", !result.report.unknown.empty()},
            {"unknown", result.report.unknown}};
  for (const Finding& finding : result.report.findings)
    json["findings"].push_back(to_json(finding, result.is_settled(finding)));
  for (const Finding& finding : result.known) json["known"].push_back(to_json(finding, false));
  for (const Finding& doubt : result.report.unchecked) json["unchecked"].push_back(to_json(doubt, false));
  for (const auto& [waiver, findings] : result.waived) {
    for (const Finding& finding : findings)
      json["waived"].emplace_back(to_json(finding, false))["reason"] = waiver->reason;
  }
  if (!result.failure.empty()) json["failure"] = result.failure;
  add_facts(json, result.facts);
  for (const TestReport& test : result.tests) json["tests"].push_back(to_json(test));
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace tool
