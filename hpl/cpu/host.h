// What Linux says about this node.

#pragma once

#include <cstddef>
#include <string>

namespace hpl::host {

std::string name();
std::string processor_name();
/// On the whole node, whichever of them this process is bound to.
int processor_count();
/// The most memory that this process has held so far.
std::size_t peak_resident_bytes();

}  // namespace hpl::host
