// The CUDA back end's own kernels, other than the panel's leaf. See the functions of the same names in
// Backend.

#pragma once

#include <cuda_runtime_api.h>

#include "hpl/core/backend.h"

namespace hpl::cuda {

void generate(cudaStream_t stream, MatrixView to, GeneratedMatrix from);
void sum_lines(cudaStream_t stream, GeneratedMatrix a, const double* x, LineSums sums);
void copy(cudaStream_t stream, MatrixView to, MatrixView from);
void copy_rows(cudaStream_t stream, RowSelection to, RowSelection from, Index count);
void take_pivot_rows(cudaStream_t stream, MatrixView to, MatrixView from, const int* pivots,
                     const int* fillers);
void find_fillers(cudaStream_t stream, const int* pivots, int* fillers, Index count);

inline constexpr int kLargestTriangle = 128;

/// X = L^-1 B by substitution, for a unit lower triangle up to kLargestTriangle. X may be B. It is made for
/// latency; many columns are better multiplied by the inverse.
void solve_triangle(cudaStream_t stream, MatrixView l, MatrixView b, MatrixView x);
void invert_triangle(cudaStream_t stream, MatrixView l, MatrixView inverse);

}  // namespace hpl::cuda
