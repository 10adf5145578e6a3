#pragma once

#include <functional>
#include <string>

#include "linkcheck/image/image.h"
#include "linkcheck/machine/options.h"
#include "rules/finding.h"
#include "rules/image/policy.h"

namespace rules {

struct ImageReport {
  /// One finding for each fault and each file that it strikes, which is the finding's location.
  Report report;
  Target target;
};

/// `progress` is called only on this thread.
ImageReport check_image(const Image& image, const ImagePolicy& policy, const Options& options,
                        const std::function<void(const std::string&)>& progress);

}  // namespace rules
