// Sets of processors, as Linux numbers them, and the binding of this process to them.

#pragma once

#include <optional>
#include <set>
#include <string>

namespace hpl {

using Cores = std::set<int>;

/// Both use Linux's notation, such as "0-15,64-79".
std::optional<Cores> parse_cores(const std::string& text);
std::string list_cores(const Cores& cores);

/// Those that the calling thread may run on.
Cores allowed_cores();
/// Binds every thread that this process has, and so all that it starts later. Throws if none of the cores is
/// available.
void bind_to(const Cores& cores);

/// Those on the same NUMA node as a PCI device; none if Linux does not know.
Cores cores_near(const std::string& bus_id);
Cores common_cores(const Cores& a, const Cores& b);

}  // namespace hpl
