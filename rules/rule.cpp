#include "rules/rule.h"

#include <array>

namespace rules {

extern const RuleFamily kStrayCharacter, kTreeSettings, kToolMissing, kMissingHeader, kFlagUnsupported,
    kCompileFlags, kLinkerOptions, kMissingInput, kUnusableInput, kMixedMpi, kUndefined, kLinkOrder,
    kSymbolMangling, kMissingObject, kMissingLibrary, kLinkConflicts, kMissingAtLoad, kWrongLibrary,
    kGpuBypassed, kBlasChoice, kIgnoredSetting, kMixedOpenMp, kDlopenMissing, kShimMakefile, kMpiLauncher,
    kCudaDriver, kGpuArch, kStaleBuild, kHplDat, kUnusedWaiver;

std::span<const RuleFamily* const> rule_families() {
  // Mixed MPIs come before undefined symbols, which are one of their symptoms; a stale build comes last,
  // since every edit makes one.
  static constexpr std::array kFamilies{
      &kStrayCharacter, &kTreeSettings,  &kToolMissing,    &kFlagUnsupported, &kCompileFlags,
      &kMissingHeader,  &kLinkerOptions, &kMissingInput,   &kUnusableInput,   &kMixedMpi,
      &kUndefined,      &kLinkOrder,     &kSymbolMangling, &kMissingObject,   &kMissingLibrary,
      &kLinkConflicts,  &kMissingAtLoad, &kWrongLibrary,   &kGpuBypassed,     &kBlasChoice,
      &kIgnoredSetting, &kMixedOpenMp,   &kDlopenMissing,  &kShimMakefile,    &kMpiLauncher,
      &kCudaDriver,     &kGpuArch,       &kStaleBuild,     &kHplDat,          &kUnusedWaiver};
  return kFamilies;
}

std::vector<const RuleText*> rule_texts() {
  std::vector<const RuleText*> texts;
  for (const RuleFamily* family : rule_families()) {
    for (const RuleText& text : family->texts) texts.push_back(&text);
  }
  return texts;
}

}  // namespace rules
