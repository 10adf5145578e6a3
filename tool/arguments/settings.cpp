#include "tool/arguments/settings.h"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "rules/rule.h"

namespace tool {
namespace {

constexpr int kSchema = 1;

[[noreturn]] void fail(const toml::source_region& at, std::string_view problem) {
  throw Error(sformat("{}:{}: {}", *at.path, at.begin.line, problem));
}

void allow_only(const toml::table& table, const Strings& keys) {
  for (const auto& [key, value] : table) {
    if (!contains(keys, key.str()))
      fail(key.source(), sformat("`{}` is not one of {}", key.str(), join(keys, ", ")));
  }
}

std::string text_of(const toml::table& table, std::string_view key) {
  std::string text = table[key].value_or(std::string());
  if (trim(text).empty()) fail(table.source(), sformat("this entry needs `{} = \"...\"`", key));
  return text;
}

std::vector<const toml::table*> entries_of(const toml::table& document, std::string_view key) {
  const toml::node* list = document.get(key);
  if (list == nullptr) return {};
  if (!list->is_array_of_tables()) fail(list->source(), sformat("write each entry under `[[{}]]`", key));
  std::vector<const toml::table*> entries;
  for (const toml::node& entry : *list->as_array()) entries.push_back(entry.as_table());
  return entries;
}

Waiver read_waiver(const toml::table& entry) {
  allow_only(entry, {"rule", "path", "reason"});
  const toml::source_region& at = entry.source();
  const std::string rule = text_of(entry, "rule");
  Waiver waiver{rule_named(rule), text_of(entry, "path"), text_of(entry, "reason"),
                Location{*at.path, static_cast<int>(at.begin.line), 1, 0, "[[waiver]]"}};
  if (waiver.rule == nullptr) {
    fail(at, sformat("there is no rule `{}`; `hpl-doctor explain` lists them", rule));
  }
  return waiver;
}

ScopedEnvironment read_environment(const toml::table& entry) {
  allow_only(entry, {"path", "set"});
  ScopedEnvironment scope{text_of(entry, "path")};
  const toml::table* variables = entry["set"].as_table();
  if (variables == nullptr) fail(entry.source(), "this entry needs `set = { NAME = \"value\" }`");
  for (const auto& [name, value] : *variables) {
    if (!value.is_string()) fail(value.source(), sformat("the value of {} must be a string", name.str()));
    scope.assignments.push_back(sformat("{}={}", name.str(), value.as_string()->get()));
  }
  return scope;
}

toml::table parse(const std::string& path) {
  try {
    return toml::parse(read_file(path), path);
  } catch (const toml::parse_error& problem) {
    fail(problem.source(), problem.description());
  }
}

}  // namespace

Settings read_settings(const std::string& path) {
  const toml::table document = parse(path);
  if (const toml::node* schema = document.get("schema"); schema != nullptr && schema->value_or(0) != kSchema)
    fail(schema->source(), sformat("this version of hpl-doctor reads only `schema = {}`", kSchema));
  allow_only(document, {"schema", "waiver", "environment"});
  Settings settings;
  for (const toml::table* entry : entries_of(document, "waiver"))
    settings.waivers.push_back(read_waiver(*entry));
  for (const toml::table* entry : entries_of(document, "environment"))
    settings.environments.push_back(read_environment(*entry));
  return settings;
}

}  // namespace tool
