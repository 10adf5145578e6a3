// Which extensions the instructions of an x86-64 program need.
//
// Many programs hold code for newer processors and choose it at run time, and that code needs nothing. To
// choose, a program must ask what processor it is on. So a file that never asks is judged by all of its code,
// and one that does, perhaps in a static BLAS or C library, only by the functions that are known not to
// choose.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "linkcheck/elf/cpu.h"

namespace linkcheck {

struct CodeBeyondCpu {
  Strings features;           ///< Empty if the processor can run all that was judged.
  std::uint64_t address = 0;  ///< Of the first such instruction.
  std::string function;       ///< That holds it; empty if the file is stripped.
};

/// `plain_functions` has shell patterns for the functions that never choose. A damaged file gives nothing.
CodeBeyondCpu find_code_beyond(const Cpu& cpu, std::string_view elf_bytes, std::string_view plain_functions);

}  // namespace linkcheck
