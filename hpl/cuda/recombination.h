// The kernels after an emulated product's integer part: from the products of residues to FP64.

#pragma once

#include <cuda_runtime_api.h>

#include "hpl/cuda/tiling.h"

namespace hpl::cuda {

struct Tile {
  TileLines rows;
  TileLines cols;
  Products products;
  MatrixView c;         ///< Row-major.
  double* discrepancy;  ///< Room for the checksum's.
};

/// Recombines the products, and subtracts them from C.
void subtract_recombined(cudaStream_t stream, const Tile& tile, const Moduli& moduli);

}  // namespace hpl::cuda
