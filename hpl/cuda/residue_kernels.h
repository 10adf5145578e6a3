// The kernels on either side of an emulated product's integer part. `lines` has a line in each row, and is
// read fastest if it is column-major.

#pragma once

#include <cuda_runtime_api.h>

#include "hpl/cuda/tiling.h"

namespace hpl::cuda {

void measure_lines(cudaStream_t stream, MatrixView lines, Scale* scales);
void take_residues(cudaStream_t stream, MatrixView lines, const Scale* scales, const Moduli& moduli,
                   Residues residues);
/// Recombines the products and subtracts them from a row-major `c`.
void subtract_recombined(cudaStream_t stream, Products products, const Scale* row_scales,
                         const Scale* col_scales, const Moduli& moduli, MatrixView c);

}  // namespace hpl::cuda
