#include "rules/image/root_causes.h"

#include <map>
#include <set>

namespace rules {
namespace {

Finding combine(Findings same) {
  constexpr std::size_t kMostNamed = 10;
  std::sort(same.begin(), same.end(), [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.location.file) < std::tie(a.severity, b.location.file);
  });
  Finding whole = same[0];
  whole.files = whole.all_files();
  whole.copies.clear();
  std::set<std::string> files(whole.files.begin(), whole.files.end());
  std::set<std::string> symbols(whole.symbols.begin(), whole.symbols.end());
  std::set<std::string> places;
  Strings struck;
  for (const Finding& finding : same) {
    for (const std::string& file : finding.all_files()) {
      if (files.insert(file).second) whole.files.push_back(file);
    }
    for (const std::string& symbol : finding.symbols) {
      if (symbols.insert(symbol).second) whole.symbols.push_back(symbol);
    }
    if (places.insert(finding.location.file).second) struck.push_back(finding.location.file);
  }
  std::copy_if(struck.begin(), struck.end(), std::back_inserter(whole.files),
               [&](const std::string& file) { return !files.contains(file); });
  if (struck.size() > 1)
    whole.notes.push_back(sformat("this affects {} files: {}", struck.size(), some_of(struck, kMostNamed)));
  return whole;
}

}  // namespace

Findings by_root_cause(Findings findings) {
  std::map<Strings, Findings> groups;
  for (Finding& finding : findings) {
    groups[{identity_of(finding.rule->name, finding.subject, finding.message), finding.main_file()}]
        .push_back(std::move(finding));
  }
  Findings causes;
  for (auto& [key, same] : groups) causes.push_back(combine(std::move(same)));
  std::stable_sort(causes.begin(), causes.end(), [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.stage) < std::tie(a.severity, b.stage);
  });
  return causes;
}

}  // namespace rules
