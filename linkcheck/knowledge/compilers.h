// Compiler drivers: their families, their siblings for other languages, and each other's flags.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "linkcheck/knowledge/packages.h"
#include "linkcheck/support/text.h"

namespace linkcheck {

/// The names that the C++ driver beside a C driver may have, best first: g++-12 for gcc-12.
Strings cxx_drivers_for(const std::string& c_driver);

/// The C driver beside a C++ driver; empty if the tool is no C++ driver.
std::string c_driver_for(const std::string& cxx_driver);
/// Tools that can take the place of one that is gone without leaving its family: gfortran for g77.
Strings successors_of(std::string_view tool);

/// The modules and packages that have a compiler or another build tool; null if we know of none.
const Supply* supply_of_tool(std::string_view tool);

/// What GCC and Clang call another compiler's flag. An empty list: it can go. None: not known.
std::optional<Strings> gcc_equivalent(std::string_view flag);

}  // namespace linkcheck
