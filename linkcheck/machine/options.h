#pragma once

#include <string>
#include <vector>

#include "linkcheck/elf/cpu.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

/// What the user said about the target and the stack. Paths are absolute.
struct Options {
  std::string folder;  ///< Where the user is.
  Environment environment;
  std::string sysroot;
  Strings search;
  const Cpu* cpu = &this_cpu();  ///< Null if it is not known.
  std::vector<int> gpus;
  std::string driver;
  std::string cc;
  std::string mpi;   ///< A family, a prefix or a compiler wrapper.
  std::string blas;  ///< A family, a prefix or a library.
  std::string cuda;
  bool run_paths = true;
  Strings overrides;  ///< VAR=value.
  std::string tree;
  bool bundled_solver = false;
};

}  // namespace linkcheck
