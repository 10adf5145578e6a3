// Which MPI libraries will be in the process.
#pragma once

#include "linkcheck/replay/replay.h"

namespace linkcheck {

struct MpiLibrary {
  std::string path;
  const Family* family = nullptr;
  Span span;
};

/// The one whose MPI_Init wins comes first.
std::vector<MpiLibrary> mpi_libraries(Replay& replay);

}  // namespace linkcheck
