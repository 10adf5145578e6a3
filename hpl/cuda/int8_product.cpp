// To cuBLASLt the row-major products are the column-major B^T A, with both operands contiguous along the
// depth. That is the one form for which it has INT8 tensor-core kernels.

#include "hpl/cuda/int8_product.h"

#include <chrono>

#include "hpl/cuda/memory.h"

namespace hpl::cuda {
namespace {

/// What cuBLAS's manual recommends for Hopper.
constexpr std::size_t kScratchBytes = std::size_t{32} << 20;

using Planes = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

Planes describe(cudaDataType type, Index rows, Index cols, Index stride, std::int32_t count,
                std::int64_t plane) {
  cublasLtMatrixLayout_t layout = nullptr;
  HPL_CUDA(cublasLtMatrixLayoutCreate, &layout, type, rows, cols, stride);
  Planes planes(layout);
  HPL_CUDA(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count,
           sizeof count);
  HPL_CUDA(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &plane,
           sizeof plane);
  return planes;
}

}  // namespace

struct Int8Product::Operands {
  Operands(Residues a, Index rows, Residues b, Index cols, int moduli, Products products)
      : left(describe(CUDA_R_8I, b.depth, cols, b.depth, moduli, b.plane)),
        right(describe(CUDA_R_8I, a.depth, rows, a.depth, moduli, a.plane)),
        result(describe(CUDA_R_32I, cols, rows, products.stride, moduli, products.plane)) {}

  Planes left;
  Planes right;
  Planes result;
};

Int8Product::Int8Product(cudaStream_t stream) : stream_(stream), scratch_(allocate(kScratchBytes)) {
  cublasLtHandle_t library = nullptr;
  HPL_CUDA(cublasLtCreate, &library);
  library_.reset(library);

  cublasLtMatmulDesc_t operation = nullptr;
  HPL_CUDA(cublasLtMatmulDescCreate, &operation, CUBLAS_COMPUTE_32I, CUDA_R_32I);
  operation_.reset(operation);
  const cublasOperation_t transpose = CUBLAS_OP_T;
  HPL_CUDA(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
           sizeof transpose);
}

std::vector<Int8Product::Kernel> Int8Product::suggest_kernels(const Operands& operands) {
  cublasLtMatmulPreference_t preference = nullptr;
  HPL_CUDA(cublasLtMatmulPreferenceCreate, &preference);
  const Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> owner(preference);
  HPL_CUDA(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
           &kScratchBytes, sizeof kScratchBytes);

  constexpr int kMostKernels = 8;
  cublasLtMatmulHeuristicResult_t suggestions[kMostKernels];
  int count = 0;
  HPL_CUDA(cublasLtMatmulAlgoGetHeuristic, library_.get(), operation_.get(), operands.left.get(),
           operands.right.get(), operands.result.get(), operands.result.get(), preference, kMostKernels,
           suggestions, &count);
  if (count == 0) throw std::runtime_error("cuBLASLt has no INT8 product for this GPU");
  std::vector<Kernel> kernels(count);
  std::transform(suggestions, suggestions + count, kernels.begin(),
                 [](const auto& found) { return found.algo; });
  return kernels;
}

Int8Product::Kernel Int8Product::fastest_kernel() {
  constexpr Index kOrder = 4096;
  constexpr Index kPlane = kOrder * kOrder;
  constexpr int kPlanes = 4;
  constexpr int kTrials = 4;
  const Resource inputs = allocate(2 * kPlane * kPlanes);
  const Resource outputs = allocate(kPlane * kPlanes * sizeof(std::int32_t));
  // Zeros draw little power, so every kernel is timed at the same clock.
  HPL_CUDA(cudaMemsetAsync, inputs.get(), 0, 2 * kPlane * kPlanes, stream_);
  const Residues a{static_cast<std::int8_t*>(inputs.get()), kOrder, kPlane, nullptr};
  const Residues b{a.data + kPlanes * kPlane, kOrder, kPlane, nullptr};
  const Products products{static_cast<std::int32_t*>(outputs.get()), kOrder, kPlane};

  Kernel fastest{};
  auto shortest = std::chrono::steady_clock::duration::max();
  for (const Kernel& kernel : suggest_kernels(Operands(a, kOrder, b, kOrder, kFewestModuli, products))) {
    for (int trial = 0; trial < kTrials; ++trial) {
      const auto start = std::chrono::steady_clock::now();
      multiply(kernel, a, kOrder, b, kOrder, kPlanes, products);
      HPL_CUDA(cudaStreamSynchronize, stream_);
      if (const auto time = std::chrono::steady_clock::now() - start; time < shortest) {
        shortest = time;
        fastest = kernel;
      }
    }
  }
  return fastest;
}

void Int8Product::multiply(const Kernel& kernel, Residues a, Index rows, Residues b, Index cols, int moduli,
                           Products products) {
  constexpr std::int32_t kOne = 1;
  constexpr std::int32_t kZero = 0;
  const Operands operands(a, round_up(rows, Residues::kPadding), b, round_up(cols, Residues::kPadding),
                          moduli, products);
  HPL_CUDA(cublasLtMatmul, library_.get(), operation_.get(), &kOne, b.data, operands.left.get(), a.data,
           operands.right.get(), &kZero, products.data, operands.result.get(), products.data,
           operands.result.get(), &kernel, scratch_.get(), kScratchBytes, stream_);
}

}  // namespace hpl::cuda
