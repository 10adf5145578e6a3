// Which CUDA runtime and driver library will be in the process.
#pragma once

#include "linkcheck/replay/replay.h"

namespace linkcheck {

struct CudaRuntime {
  int major = 0;  ///< 0 if there is none.
  std::string path;
  Span span;
  std::size_t object = 0;  ///< The loaded object that holds it.
};

/// The newest one, whether it is shared or static.
CudaRuntime cuda_runtime_in(Replay& replay);
/// The libcuda that the process will get. It has no file if there is none, or if CUDA is not used.
LibrarySearch libcuda_of(Replay& replay);
/// The version of a forward-compatibility libcuda; empty for any other.
std::string compat_version_of(const LibrarySearch& libcuda);
/// Whether a forward-compatibility libcuda works over this kernel driver.
bool compat_serves(const LibrarySearch& compat, const std::string& driver);
/// The forward-compatibility libcuda that is on the loader's path, or that a container's runtime would put
/// there if it served the driver. It has no file if there is none.
LibrarySearch compat_libcuda_of(Replay& replay);
/// The version of the libcuda that will work for the process: cuda-compat's, or else the driver's own. It is
/// empty if that is not known.
std::string libcuda_version(Replay& replay);

}  // namespace linkcheck
