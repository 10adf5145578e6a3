// Which libraries will really serve the program's BLAS calls.
#pragma once

#include "linkcheck/replay/replay.h"

namespace linkcheck {

struct BlasLibrary {
  std::string path;
  const File* file = nullptr;
  const Family* family = nullptr;  ///< Null if it is none that we know.
  Span span;
};

/// The BLAS symbols that the program itself calls.
Strings blas_calls(Replay& replay);

/// Whether the program passes 64-bit integers to the BLAS. That is known only if the subject compiles it.
std::optional<bool> wants_wide_integers(Replay& replay);
/// The library whose definition of `symbol` will run; none if it is undefined or the program's own.
std::optional<BlasLibrary> blas_behind(Replay& replay, const std::string& symbol);

/// The BLAS that serves the calls which no GPU shim takes.
std::optional<BlasLibrary> host_blas(Replay& replay);

/// The library that keeps the host's BLAS to one thread; null if there is none.
const File* serial_blas(Replay& replay);

/// Whether a library defines dgemm and hands it to the GPU.
bool is_gpu_shim(const File& file);

}  // namespace linkcheck
