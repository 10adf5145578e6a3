// What Linux says about this node.

#pragma once

#include <string>

namespace hpl::host {

std::string processor_name();
/// On the whole node, whichever of them this process is bound to.
int processor_count();

}  // namespace hpl::host
