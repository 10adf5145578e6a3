#include "linkcheck/elf/target.h"

#include <elf.h>
#include <sys/utsname.h>

#include <array>

#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

constexpr std::array<Processor, 6> kProcessors{{
    {{EM_X86_64, 64, false},
     "x86_64",
     "x86_64-linux-gnu",
     "amd64",
     "elf_x86_64",
     "elf64-x86-64",
     "/lib64/ld-linux-x86-64.so.2",
     0x303},
    {{EM_386, 32, false},
     "i386",
     "i386-linux-gnu",
     "i386",
     "elf_i386",
     "elf32-i386",
     "/lib/ld-linux.so.2",
     0x3},
    {{EM_AARCH64, 64, false},
     "aarch64",
     "aarch64-linux-gnu",
     "arm64",
     "aarch64linux aarch64elf",
     "elf64-littleaarch64",
     "/lib/ld-linux-aarch64.so.1",
     0xa03},
    {{EM_PPC64, 64, false},
     "ppc64le",
     "powerpc64le-linux-gnu",
     "ppc64el",
     "elf64lppc",
     "elf64-powerpcle",
     "/lib64/ld64.so.2",
     0x503},
    {{EM_PPC64, 64, true},
     "ppc64",
     "powerpc64-linux-gnu",
     "ppc64",
     "elf64ppc",
     "elf64-powerpc",
     "/lib64/ld64.so.1",
     0x503},
    {{EM_ARM, 32, false},
     "arm",
     "arm-linux-gnueabihf",
     "armhf",
     "armelf_linux_eabi",
     "elf32-littlearm",
     "/lib/ld-linux-armhf.so.3",
     0x903},
}};

}  // namespace

const Processor* processor_of(Target target) {
  return find_first(kProcessors, [&](const Processor& p) { return p.target == target; });
}

const Processor* processor_named(std::string_view name) {
  return find_first(kProcessors, [&](const Processor& p) { return p.name == name || p.debian_name == name; });
}

const Processor* processor_of_triplet(std::string_view triplet) {
  const std::string name = replace_all(triplet.substr(0, triplet.find('-')), "powerpc", "ppc");
  return processor_named(matches_any("i?86", name) ? "i386" : name);
}

const Processor* processor_of_emulation(std::string_view emulation) {
  return find_first(kProcessors, [&](const Processor& p) { return matches_any(p.emulations, emulation); });
}

const Processor* processor_of_format(std::string_view format) {
  return find_first(kProcessors, [&](const Processor& p) { return matches_any(p.formats, format); });
}

Target host_target() {
  utsname system{};
  uname(&system);
  const Processor* processor = processor_named(system.machine);
  return processor != nullptr ? processor->target : Target();
}

std::string describe(Target target) {
  if (const Processor* processor = processor_of(target)) {
    return sformat("{}-bit {}", target.bits, processor->name);
  }
  return sformat("{}-bit {}-endian ELF machine {}", target.bits, target.big_endian ? "big" : "little",
                 target.machine);
}

}  // namespace linkcheck
