// The x86-64 level that a linker has marked a file as needing. Since glibc 2.33, ld.so refuses to load it on
// a lesser processor.
#pragma once

#include "linkcheck/elf/binary.h"
#include "linkcheck/elf/cpu.h"

namespace linkcheck {

/// Null if the file is not marked, or needs no more than the baseline.
const Cpu* marked_isa_level(const Binary& binary);

}  // namespace linkcheck
