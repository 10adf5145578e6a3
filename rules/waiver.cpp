#include "rules/waiver.h"

#include "linkcheck/image/selection.h"
#include "linkcheck/support/path.h"

namespace rules {

std::vector<const Waiver*> waivers_for(const Finding& finding, const std::vector<Waiver>& waivers) {
  const auto one_for = [&](const Strings& files) {
    return find_first(waivers, [&](const Waiver& waiver) {
      return waiver.rule == finding.rule && !files.empty() &&
             std::all_of(files.begin(), files.end(), [&](const std::string& file) {
               return path_matches(waiver.path, file) || path_matches(waiver.path, tidy_path(file));
             });
    });
  };
  for (const Strings& files : {Strings{finding.location.file}, finding.all_files()}) {
    if (const Waiver* waiver = one_for(files)) return {waiver};
  }
  std::vector<const Waiver*> joint;
  for (const std::string& culprit : finding.culprits) add_once(joint, one_for({culprit}));
  return contains(joint, nullptr) ? std::vector<const Waiver*>() : joint;
}

}  // namespace rules
