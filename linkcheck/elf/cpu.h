// Which instructions a model of processor has. Only the extensions that compilers use by themselves are
// known, since a program that uses others, such as AES or AMX, tests for them first.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "linkcheck/support/text.h"

namespace linkcheck {

struct CpuFeature {
  std::string_view name;
  std::string_view macro;  ///< What compilers define when they may use it.
  /// Compilers use it for so few loops that a program built with it may well have none of its instructions.
  bool is_seldom_used = false;
};

std::span<const CpuFeature> cpu_features();

struct Cpu {
  std::string name;
  std::uint16_t machine = 0;  ///< As in an ELF header.
  Strings features;           ///< Names from cpu_features().
  bool is_intel = false;

  /// Those of the wanted features that it does not have.
  Strings lacking(const Strings& wanted) const;
  /// Its folders under glibc-hwcaps, best first.
  Strings hwcaps() const;
};

/// By an x86-64 level, or by a name that GCC's -march or -mcpu takes; null if it is not known.
const Cpu* cpu_named(std::string_view name);
std::span<const Cpu> named_cpus();
const Cpu& this_cpu();

}  // namespace linkcheck
