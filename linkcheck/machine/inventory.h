#pragma once

#include "linkcheck/image/image.h"

namespace linkcheck {

/// The stacks in an image, each as "NAME in FOLDER".
struct Inventory {
  Strings mpi;
  Strings blas;
  Strings cuda;
};

Inventory take_inventory(const Image& image, Target target);

}  // namespace linkcheck
