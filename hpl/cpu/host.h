// What Linux says about this node.

#pragma once

#include <cstddef>
#include <string>

namespace hpl::host {

std::string processor_name();
/// On the whole node, whichever of them this process is bound to.
int processor_count();
/// What can be allocated without swapping, within the limits of this process's control groups.
std::size_t available_bytes();

}  // namespace hpl::host
