// Functions that only some BLAS and MPI libraries have, and that the solver must link without.

#pragma once

#include <dlfcn.h>

namespace hpl {

/// Null if no loaded library defines `name`.
template <class Function>
Function* optional_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace hpl
