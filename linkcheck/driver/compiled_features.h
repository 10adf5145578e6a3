// Which of a processor's extensions a compiler may use under given flags. The compiler itself is asked, so
// that -march=native, -xHost and the flags that override one another mean what they mean to it.
#pragma once

#include <string_view>

#include "linkcheck/driver/toolchain.h"

namespace linkcheck {

/// Shell patterns for the flags of GCC, Clang, Intel's and NVIDIA's compilers that name a processor or an
/// extension.
constexpr std::string_view kCpuFlags =
    "-march=* -mcpu=* -mavx* -mfma* -msse[34]* -mssse3 -mbmi* -mpopcnt -xHost -xHOST -x[A-Z][A-Z][A-Z]* "
    "-tp=*";

/// Names from cpu_features(); none if the compiler does not answer.
Strings features_compiled_for(Toolchain& toolchain, const Command& compiler);

}  // namespace linkcheck
