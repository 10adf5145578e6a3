// The kernels before an emulated product's integer part: from FP64 lines to their residues.

#pragma once

#include <cuda_runtime_api.h>

#include "hpl/cuda/tiling.h"

namespace hpl::cuda {

/// What becomes of the FP64 values once they are rounded.
enum class Rounding { kDiscarded, kStored };

/// `lines` has a line in each row, and is read fastest if it is column-major.
void measure_lines(cudaStream_t stream, MatrixView lines, Index first_number, Scale* scales);
void take_residues(cudaStream_t stream, const TileLines& lines, const Moduli& moduli, Rounding rounding);

}  // namespace hpl::cuda
