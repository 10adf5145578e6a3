// The yardsticks of scripts/solver-benchmark. Prints one rate in GFLOP/s:
//
//   reference_rates cpu-dgemm N     the host BLAS on N x N x N, with its own threads
//   reference_rates dgesv N         its LAPACK solver on HPL's matrix, counted as xhpl is
//   reference_rates gpu-dgemm N K   cuBLAS on N x N x K, sustained for seconds
//   reference_rates getrf N         cusolverDnXgetrf on HPL's matrix, best of a few runs

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "hpl/app/test_case.h"
#include "hpl/core/optional_symbol.h"
#include "hpl/cpu/blas.h"
#include "hpl/cpu/cpu_backend.h"
#include "tests/solver/measuring.h"

#ifdef HPL_WITH_CUDA
#include <cusolverDn.h>

#include "hpl/cuda/check.h"
#include "hpl/cuda/cuda_backend.h"
#endif

namespace hpl {
namespace {

double product_operations(Index n, Index k) { return 2 * static_cast<double>(n * n * k); }

double cpu_dgemm(Index n) {
  std::unique_ptr<Backend> backend = make_cpu_backend(1);
  const RandomMatrix a(*backend, n, n);
  const RandomMatrix b(*backend, n, n);
  const RandomMatrix c(*backend, n, n);
  backend.reset();  // Gives the BLAS its threads back.
  const auto multiply = [&](Range depth) {
    blas::multiply(-1, a.view().row_block(depth).transposed(), b.view().row_block(depth), 1, c.view());
  };
  multiply({0, n / 16});
  return product_operations(n, n) / seconds_for([&] { multiply({0, n}); });
}

double dgesv(Index n) {
  using Routine = void(const int* n, const int* right_sides, double* a, const int* a_stride, int* pivots,
                       double* b, const int* b_stride, int* info);
  Routine* const solve = optional_symbol<Routine>("dgesv_");
  if (solve == nullptr) throw std::runtime_error("this BLAS has no dgesv");
  std::unique_ptr<Backend> backend = make_cpu_backend(1);
  const Index small = std::min<Index>(n, 1024);
  const RandomMatrix warm_up(*backend, small + 1, small);
  const RandomMatrix system(*backend, n + 1, n);
  backend.reset();

  // LAPACK reads each row of the view as a column, and the last is b.
  const auto seconds_to_solve = [&](MatrixView columns) {
    const auto order = static_cast<int>(columns.cols);
    const int one = 1;
    std::vector<int> pivots(static_cast<std::size_t>(order));
    int info = 0;
    const double seconds = seconds_for(
        [&] { solve(&order, &one, columns.data, &order, pivots.data(), &columns(order, 0), &order, &info); });
    if (info != 0) throw std::runtime_error("dgesv did not solve the system");
    return seconds;
  };
  seconds_to_solve(warm_up.view());
  return operation_count(n) / seconds_to_solve(system.view());
}

#ifdef HPL_WITH_CUDA

double gpu_dgemm(Index n, Index k) {
  const std::unique_ptr<Backend> backend = make_cuda_backend(0);
  const RandomMatrix a(*backend, k, n);
  const RandomMatrix b(*backend, k, n);
  const RandomMatrix c(*backend, n, n);
  const auto rate_over = [&](double duration) {
    double operations = 0;
    double seconds = 0;
    for (; seconds < duration; operations += product_operations(n, k)) {
      seconds += seconds_for([&] {
        backend->subtract_product(Lane::kUpdate, a.view().transposed(), b.view(), c.view());
        backend->finish(Lane::kUpdate);
      });
    }
    return operations / seconds;
  };
  rate_over(1);  // Until the power limit has set the clock.
  return rate_over(2);
}

void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw std::runtime_error("cuSOLVER status " + std::to_string(status));
}

double getrf(Index n) {
  const std::unique_ptr<Backend> backend = make_cuda_backend(0);
  cusolverDnHandle_t handle = nullptr;
  cusolverDnParams_t params = nullptr;
  check(cusolverDnCreate(&handle));
  check(cusolverDnCreateParams(&params));

  // Factors once to warm up, at a size that costs little, and then for the clock.
  const auto best_seconds = [&](Index order, double duration) {
    RandomMatrix a(*backend, order, order);
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXgetrf_bufferSize(handle, params, order, order, CUDA_R_64F, a.view().data, order,
                                      CUDA_R_64F, &device_bytes, &host_bytes));
    const Resource workspace = backend->allocate(device_bytes);
    std::vector<char> host_workspace(host_bytes);
    const Buffer<std::int64_t> pivots(*backend, order);
    const Buffer<int> info(*backend, 1);
    double best = 1e9;
    double spent = 0;
    while (spent < duration) {
      best = std::min(best, seconds_for([&] {
                        check(cusolverDnXgetrf(handle, params, order, order, CUDA_R_64F, a.view().data, order,
                                               pivots.data(), CUDA_R_64F, workspace.get(), device_bytes,
                                               host_workspace.data(), host_bytes, info.data()));
                        cuda::check(cudaDeviceSynchronize(), "cusolverDnXgetrf");
                      }));
      if (download(*backend, info.data(), 1)[0] != 0)
        throw std::runtime_error("cuSOLVER did not factor the matrix");
      spent += best;
      a.refill();
    }
    return best;
  };
  best_seconds(std::min<Index>(n, 8192), 0.01);
  const double seconds = best_seconds(n, n > 16384 ? 1 : 0.3);
  check(cusolverDnDestroyParams(params));
  check(cusolverDnDestroy(handle));
  return product_operations(n, n) / 3 / seconds;
}

#endif

double measure(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "cpu-dgemm") return cpu_dgemm(std::stoll(words[1]));
  if (words.size() == 2 && words[0] == "dgesv") return dgesv(std::stoll(words[1]));
#ifdef HPL_WITH_CUDA
  if (words.size() == 3 && words[0] == "gpu-dgemm")
    return gpu_dgemm(std::stoll(words[1]), std::stoll(words[2]));
  if (words.size() == 2 && words[0] == "getrf") return getrf(std::stoll(words[1]));
#endif
  throw std::runtime_error(
      "expected `cpu-dgemm N` or `dgesv N`, or in a CUDA build `gpu-dgemm N K` or `getrf N`");
}

}  // namespace
}  // namespace hpl

int main(int argc, char** argv) {
  try {
    std::printf("%.1f\n", hpl::measure({argv + 1, argv + argc}) / 1e9);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "reference_rates: %s\n", error.what());
    return 1;
  }
}
