// Undoes what terminals, mail, forums and build tools do to a log on its way to us. It is done once, here, so
// that no pattern has to allow for it.
#pragma once

#include <string>

namespace linkcheck {

/// Works in place, since a log may be hundreds of megabytes long. Lines keep their numbers.
std::string repair_paste(std::string text);

}  // namespace linkcheck
