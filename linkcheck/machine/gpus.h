// The GPUs that CUDA would give a process here. A static program cannot load the driver, so nvidia-smi is
// asked.
#pragma once

#include <cstdint>
#include <vector>

#include "linkcheck/driver/toolchain.h"

namespace linkcheck {

struct LocalGpu {
  std::string uuid;
  int sm = 0;  ///< 0 if the driver is too old to say.
  std::string driver;
  std::uint64_t free_bytes = 0;  ///< 0 if it is not known.
  bool uses_host_memory = false;
};

/// nvidia-smi lists every GPU that the process may open. This also applies CUDA_VISIBLE_DEVICES, and MIG.
std::vector<LocalGpu> visible_gpus(Toolchain& toolchain, const Environment& environment);

}  // namespace linkcheck
