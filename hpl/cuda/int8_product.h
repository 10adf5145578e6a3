// The integer part of an emulated product: cuBLASLt's INT8 GEMM, batched over the moduli.

#pragma once

#include <cublasLt.h>

#include <vector>

#include "hpl/cuda/handles.h"
#include "hpl/cuda/tiling.h"

namespace hpl::cuda {

class Int8Product {
 public:
  using Kernel = cublasLtMatmulAlgo_t;

  explicit Int8Product(cudaStream_t stream);

  cudaStream_t stream() const { return stream_; }

  /// Times the kernels that cuBLASLt suggests, for its first choice can be a fifth slower than the best.
  Kernel fastest_kernel();
  /// Multiplies `rows` lines of `a` by `cols` lines of `b`, padding included.
  void multiply(const Kernel& kernel, Residues a, Index rows, Residues b, Index cols, int moduli,
                Products products);

 private:
  struct Operands;

  std::vector<Kernel> suggest_kernels(const Operands& operands);

  cudaStream_t stream_;
  Owned<cublasLtHandle_t, cublasLtDestroy> library_;
  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  Resource scratch_;
};

}  // namespace hpl::cuda
