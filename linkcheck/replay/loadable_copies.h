// Libraries that could stand in for the one that the loader finds, or fails to.
#pragma once

#include "linkcheck/replay/replay.h"

namespace linkcheck {

/// Copies of a library that the program could load if it looked there, best first.
Strings loadable_copies(Replay& replay, const std::string& name);

/// Whether the file is a libcuda that only serves the linker.
bool is_cuda_stub(const File& file);

}  // namespace linkcheck
