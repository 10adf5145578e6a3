// Symbols that only some BLAS and MPI libraries have, and that the solver must link without.

#pragma once

#include <dlfcn.h>

namespace hpl {

/// Null if no loaded library defines `name`.
template <class Type>
Type* optional_symbol(const char* name) {
  return reinterpret_cast<Type*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace hpl
